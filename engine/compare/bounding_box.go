package compare

import (
	"maps"
	"slices"

	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/prove"
	"github.com/qpolicy/qpolicy/engine/prove/placement"
	"github.com/qpolicy/qpolicy/engine/prove/space"
)

// boundingBox is the smallest box in request space that contains a set of regions, with their submitters,
// entry queues and features.
type boundingBox struct {
	ranges      map[string]*axisRange // by axis name
	regionCount int
	entryQueues nameSet // values of qsub -q; "" for none
	features    nameSet // "" for none
	submitters  map[submitterSet]bool
}

// axisRange is the range of values that jobs request on one axis.
type axisRange struct {
	prove.Bound        // 0 to 0 if no job requests a value
	includesUnset bool // some jobs request no value
	regionCount   int  // the regions that have this axis; any other region allows every value
}

// submitterSet is a submitter class, restricted to one placement class unless that is nil.
type submitterSet struct {
	submitterClass *prove.SubmitterClass
	placementClass *placement.Class
}

func newBoundingBox() *boundingBox {
	return &boundingBox{
		ranges:      map[string]*axisRange{},
		entryQueues: nameSet{},
		features:    nameSet{},
		submitters:  map[submitterSet]bool{},
	}
}

// addRegion extends the box to contain region. A nil placementClass means all submitters of the region.
func (b *boundingBox) addRegion(region *prove.Region, placementClass *placement.Class) {
	b.regionCount++
	b.entryQueues[region.Entry] = true
	b.features[region.Feature] = true
	b.submitters[submitterSet{submitterClass: region.SubmitterClass, placementClass: placementClass}] = true
	for _, bound := range region.Bounds() {
		b.extendRange(axisRange{Bound: bound, includesUnset: bound.Min == 0, regionCount: 1})
	}
}

// addBox extends the box to contain other.
func (b *boundingBox) addBox(other *boundingBox) {
	b.regionCount += other.regionCount
	maps.Copy(b.entryQueues, other.entryQueues)
	maps.Copy(b.features, other.features)
	maps.Copy(b.submitters, other.submitters)
	for _, values := range other.ranges {
		b.extendRange(*values)
	}
}

// extendRange widens the box's range on the axis of added so that it includes added, and adds their region counts.
func (b *boundingBox) extendRange(added axisRange) {
	current := b.ranges[added.Name]
	if current == nil {
		b.ranges[added.Name] = new(added)
		return
	}
	if current.Min == 0 || added.Min != 0 && added.Min < current.Min {
		current.Min = added.Min
	}
	current.Max = max(current.Max, added.Max)
	current.includesUnset = current.includesUnset || added.includesUnset
	current.regionCount += added.regionCount
}

// credentialSets holds the credentials of the jobs in a box.
type credentialSets struct {
	users, groups      nameSet // space.UnlistedSubmitter stands for every name that neither cluster lists
	accounts, qosNames nameSet // "" if some job requests none
}

// collectCredentials returns the users, groups, accounts and QOS of the box's jobs. If they include space.UnlistedSubmitter, it
// also returns those users and groups of named that this placeholder represents.
func (b *boundingBox) collectCredentials(named credentialSets) credentialSets {
	sets := credentialSets{users: nameSet{}, groups: nameSet{}, accounts: nameSet{}, qosNames: nameSet{}}
	submittersByClass := map[*prove.SubmitterClass][]prove.Submitter{}
	for set := range b.submitters {
		if set.placementClass == nil {
			sets.addMembers(set.submitterClass, set.submitterClass.Users, set.submitterClass.Groups, named)
			sets.accounts[""] = true
			sets.qosNames[""] = true
			continue
		}
		submittersByClass[set.submitterClass] = append(submittersByClass[set.submitterClass], set.placementClass.Submitters...)
		for _, submitter := range set.placementClass.Submitters {
			sets.accounts[submitter.Account] = true
			sets.qosNames[submitter.QOS] = true
		}
	}
	for class, submitters := range submittersByClass {
		users, groups := class.ListMembers(submitters)
		sets.addMembers(class, users, groups, named)
	}
	return sets
}

// addMembers adds users and groups, which are members of class, to s. If they include space.UnlistedSubmitter, it also adds the
// names of named that the class does not list.
func (s credentialSets) addMembers(class *prove.SubmitterClass, users, groups []string, named credentialSets) {
	addNames := func(kind maui.CredentialKind, target nameSet, members []string, candidates nameSet) {
		target.addAll(members)
		if !slices.Contains(members, space.UnlistedSubmitter) {
			return
		}
		for name := range candidates {
			if !target[name] && class.IsUnlisted(kind, name) {
				target[name] = true
			}
		}
	}
	addNames(maui.User, s.users, users, named.users)
	addNames(maui.Group, s.groups, groups, named.groups)
}

type nameSet map[string]bool

func (s nameSet) addAll(names []string) {
	for _, name := range names {
		s[name] = true
	}
}

func (s nameSet) listSorted() []string { return slices.Sorted(maps.Keys(s)) }

// subtract returns the names that are in s and not in other, sorted.
func (s nameSet) subtract(other nameSet) []string {
	return slices.DeleteFunc(s.listSorted(), func(name string) bool { return other[name] })
}
