package typecheck

import (
	"github.com/qpolicy/qpolicy/compile/internal/naming"
	"github.com/qpolicy/qpolicy/compile/internal/valuetype"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/policy"
)

// bindRunsOnKeys returns the two forms of a queue's runs_on key: a list of node classes, and a block with classes,
// features and hosts. Assigning the list clears every key of an inherited block.
func bindRunsOnKeys(queue *policy.QueueIntent) []Key {
	block := newBlockKey("runs_on", "its nodes: those that match every key", func() []Key {
		return []Key{
			newListKey("classes", &queue.RunsOn, valuetype.NewReference("nodes"), "nodes of one of these classes"),
			newListKey("features", &queue.RunsOnFeatures, valuetype.NewName(naming.Feature), "nodes that have all these features"),
			newHostsKey("hosts", &queue.RunsOnHosts, "nodes among these hosts"),
		}
	})
	list := newListKey("runs_on", &queue.RunsOn, valuetype.NewReference("nodes"), "its node classes; all that are not dedicated by default")
	readClasses, unparseClasses := list.read, list.unparse
	list.clear = block.clearValue
	list.read = func(c *checker, item *lang.Item) {
		block.clearValue()
		readClasses(c, item)
	}
	list.unparse = func() []*OutputNode {
		if queue.RunsOnFeatures.IsSet || queue.RunsOnHosts.IsSet {
			return []*OutputNode{{Key: block.Name, Items: unparseKeys(block.ListKeys())}}
		}
		return unparseClasses()
	}
	block.unparse = func() []*OutputNode { return nil }
	return []Key{list, block}
}
