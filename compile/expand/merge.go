package expand

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/policy/hostlist"
)

// itemKey is equal for two items that set the same key, or declare the same object.
type itemKey struct {
	key, name string
	isBlock   bool
}

// getItemKey returns the identity by which Merge matches items. It ignores the name of a cluster, since a policy has one, and that of a raw
// block, which is override or absent.
func getItemKey(item *lang.Item) itemKey {
	key := itemKey{key: item.Key.Text, isBlock: item.Value == nil}
	if key.key != "cluster" && !isRawBlock(item) {
		key.name = typecheck.GetDeclaredName(item)
	}
	return key
}

// isRawBlock reports whether item is a torque, maui or slurm block.
func isRawBlock(item *lang.Item) bool {
	return item.Value == nil && slices.Contains([]string{"torque", "maui", "slurm"}, item.Key.Text)
}

// Merge merges overlay into items, key by key, and returns the result: an assignment replaces the one with the same key, a
// block is merged into the one with the same key and name, and any other item is appended. It modifies both. An item that
// overlay repeats stays a duplicate.
func Merge(items, overlay []*lang.Item) []*lang.Item {
	existingByKey := make(map[itemKey][]*lang.Item, len(items))
	for _, item := range items {
		existingByKey[getItemKey(item)] = append(existingByKey[getItemKey(item)], item)
	}
	isReplaced := map[*lang.Item]bool{}
	for _, item := range overlay {
		key := getItemKey(item)
		existing := existingByKey[key]
		if isRawBlock(item) {
			items = append(items, mergeRawBlock(existing, item))
			continue
		}
		delete(existingByKey, key)
		switch {
		case len(existing) == 0:
			items = append(items, item)
		case item.Value != nil: // it goes last, so that "= none" follows the block that it clears
			isReplaced[existing[0]] = true
			items = append(items, item)
		default:
			mergeBlock(existing[0], item)
		}
	}
	return slices.DeleteFunc(items, func(item *lang.Item) bool { return isReplaced[item] })
}

// mergeBlock merges the items of overlay into block, which takes overlay's name and, if overlay has one, its template.
func mergeBlock(block, overlay *lang.Item) {
	block.Items = Merge(block.Items, overlay.Items)
	block.Name = overlay.Name
	if overlay.Parent != nil {
		block.Parent = overlay.Parent
	}
}

// mergeRawBlock moves each item of overlay, a raw block, into the one of blocks that already has its key, because raw blocks
// may repeat. It returns overlay with the remaining items. If overlay is an override block, it keeps its assignments, and those
// of the same keys are removed from blocks.
func mergeRawBlock(blocks []*lang.Item, overlay *lang.Item) *lang.Item {
	ownerByKey := map[itemKey]*lang.Item{}
	for _, block := range blocks {
		for _, child := range block.Items {
			ownerByKey[getItemKey(child)] = block
		}
	}
	movedByOwner := map[*lang.Item][]*lang.Item{}
	isOverridden := map[itemKey]bool{}
	var remaining []*lang.Item
	for _, child := range overlay.Items {
		owner := ownerByKey[getItemKey(child)]
		if owner != nil && (overlay.Name == nil || child.Value == nil) {
			movedByOwner[owner] = append(movedByOwner[owner], child)
			continue
		}
		isOverridden[getItemKey(child)] = true
		remaining = append(remaining, child)
	}
	for _, block := range blocks {
		block.Items = slices.DeleteFunc(Merge(block.Items, movedByOwner[block]), func(child *lang.Item) bool { return isOverridden[getItemKey(child)] })
	}
	overlay.Items = remaining
	return overlay
}

func isHostBlock(item *lang.Item) bool { return item.Key.Text == "host" && item.Name != nil }

// splitHostBlocks replaces each host block with one for each of its hosts, so that Merge matches them by host. It
// leaves an invalid or oversized host list for the type checker to report.
func splitHostBlocks(items []*lang.Item) []*lang.Item {
	split := make([]*lang.Item, 0, len(items))
	hostCount := 0
	for _, item := range items {
		var hosts []string
		if isHostBlock(item) {
			hostCount += hostlist.Count(item.Name.Text)
			if hostCount <= hostlist.MaxHosts {
				hosts, _ = hostlist.Expand(item.Name.Text)
			}
		}
		if len(hosts) == 0 || len(hosts)*countItems(item) > maxCopyCount {
			split = append(split, item)
			continue
		}
		for _, host := range hosts {
			clone := cloneItem(item)
			clone.Name = &lang.Atom{Text: host, Quoted: true, Range: item.Name.Range}
			split = append(split, clone)
		}
	}
	return split
}
