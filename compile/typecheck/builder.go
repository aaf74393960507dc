package typecheck

import (
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/consistency"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Builder constructs an intent without source text. It sets each value through the key tables, so the
// intent contains only what a policy can express. A rejected value is not an error: the Try methods return false.
type Builder struct {
	Intent *policy.Intent
	// SyntheticRange is the range of a value that has no source. It is empty but valid, because the
	// checks and lowering treat an invalid range as an unset key.
	SyntheticRange diag.Range

	checker *checker
	nodes   consistency.NodeAttributes
}

// NewBuilder returns a builder with an empty intent.
func NewBuilder() *Builder {
	c := newChecker()
	return &Builder{Intent: c.intent, SyntheticRange: diag.NewFile("", nil).FullRange(), checker: c}
}

// Declare makes name a valid reference to a declaration of the given kind, such as "queue".
func (b *Builder) Declare(kind, name string) { b.checker.Declarations[kind].Put(name, &lang.Item{}) }

// IndexNodes records the features and partitions of the intent's nodes, for the methods that check them.
func (b *Builder) IndexNodes() { b.nodes = consistency.CollectNodeAttributes(b.Intent) }

// CountPartitions returns the number of partitions that IndexNodes found.
func (b *Builder) CountPartitions() int { return b.nodes.CountPartitions() }

// TryUpdate calls update, and restores *object if a value was rejected or a Check method of the builder failed during the call.
// It saves only a shallow copy of *object.
func (b *Builder) TryUpdate[T any](object *T, update func()) {
	saved := *object
	reportCount := b.checker.ReportCount
	update()
	if b.checker.ReportCount > reportCount {
		*object = saved
	}
}

// CheckJobSizes fails the enclosing TryUpdate unless minimum <= defaults <= maximum.
func (b *Builder) CheckJobSizes(minimum, defaults, maximum policy.JobSize) {
	b.checker.newConsistencyChecker().CheckJobSizes(minimum, defaults, maximum)
}

// CheckLimits fails the enclosing TryUpdate if a soft limit lacks a hard limit, conflicts with it, or has no effect because
// backfill is off.
func (b *Builder) CheckLimits(limits *policy.Limits) {
	b.checker.newConsistencyChecker().CheckLimits(limits)
}

// CheckCredentialPolicy fails the enclosing TryUpdate if credential is inconsistent or names an undefined partition. IndexNodes
// must have run.
func (b *Builder) CheckCredentialPolicy(credential *policy.CredentialPolicy) {
	b.checker.newConsistencyChecker().CheckCredentialPolicy(credential, b.nodes)
}

// CheckFeatures fails the enclosing TryUpdate if one of the features is on no node. IndexNodes must have run.
func (b *Builder) CheckFeatures(features policy.Names) {
	b.checker.newConsistencyChecker().CheckFeaturesExist(features, b.nodes)
}

// Object is a part of an intent that a block of the language describes.
type Object interface {
	*policy.SiteIntent | *policy.Hardware | *policy.QueueIntent | *policy.Credential | *policy.Limits |
		*policy.Reservation | *policy.Allocation | *policy.NodeSets | *policy.Fairshare | *policy.Factors[policy.Int] | *policy.MOMIntent
}

// BindBlock returns the block whose keys set the fields of object.
func (b *Builder) BindBlock[T Object](object T) Block {
	block := Block{builder: b}
	switch object := any(object).(type) {
	case *policy.SiteIntent:
		block.keys = bindClusterKeys(object)
	case *policy.Hardware:
		block.keys = bindHardwareKeys(object)
	case *policy.QueueIntent:
		if object.IsRoute {
			block.keys = bindRouteKeys(object)
		} else {
			block.keys = bindQueueKeys(object)
		}
	case *policy.Credential:
		block.keys = bindCredentialKeys(object)
	case *policy.MOMIntent:
		block.keys = bindMOMKeys(object)
	case *policy.Limits:
		block.keys = bindLimitKeys(object)
	case *policy.Reservation:
		block.keys = bindReservationKeys(object)
	case *policy.Allocation:
		block.keys = bindAllocationKeys(object)
	case *policy.NodeSets:
		block.keys = bindNodeSetKeys(object)
	case *policy.Fairshare:
		block.keys = bindFairshareKeys(object)
	case *policy.Factors[policy.Int]:
		block.keys = bindPriorityKeys(object)
	}
	return block
}

// Block sets the keys of one object.
type Block struct {
	builder *Builder
	keys    []Key
}

// GetNested returns the nested block with the given name, or a block without keys if there is no such key. name must not be
// that of an assignment or a raw block.
func (b Block) GetNested(name string) Block {
	nested := Block{builder: b.builder}
	if key := findKeyByName(b.keys, name); key != nil {
		nested.keys = key.ListKeys()
	}
	return nested
}

// TrySetTerms assigns terms to a key, and returns whether the key exists and accepts them.
func (b Block) TrySetTerms(keyName string, location diag.Range, terms ...lang.Term) bool {
	key := findKeyByName(b.keys, keyName)
	if key == nil {
		return false
	}
	c := b.builder.checker
	reportCount := c.ReportCount
	location = location.Or(b.builder.SyntheticRange)
	key.read(c, &lang.Item{Range: location, Value: &lang.Value{Range: location, IsList: len(terms) != 1, Terms: terms}})
	return c.ReportCount == reportCount
}

// TrySetNested assigns the text of origin to the key of the same name in the nested block blockName, which must exist
// and accept any key name, as resources does in a mom block. It returns whether the value is accepted.
func (b Block) TrySetNested(blockName string, origin *policy.Setting) bool {
	c := b.builder.checker
	reportCount := c.ReportCount
	location := origin.Range.Or(b.builder.SyntheticRange)
	value := &lang.Value{Range: location, Terms: []lang.Term{{Text: origin.Value.String(), Quoted: true, Range: location}}}
	assignment := &lang.Item{Key: lang.Atom{Text: origin.Name, Quoted: true, Range: location}, Range: location, Value: value}
	findKeyByName(b.keys, blockName).read(c, &lang.Item{Items: []*lang.Item{assignment}})
	return c.ReportCount == reportCount
}

// TrySetWord is TrySetTerms for one unquoted word.
func (b Block) TrySetWord(keyName string, location diag.Range, word string) bool {
	return b.TrySetTerms(keyName, location, lang.Term{Text: word, Range: location})
}

// TrySetNames is TrySetTerms for quoted names. Name i gets the range of item i of origin.
func (b Block) TrySetNames(keyName string, origin *policy.Setting, names ...string) bool {
	terms := make([]lang.Term, len(names))
	for i, name := range names {
		terms[i].Atom = lang.Atom{Text: name, Quoted: true, Range: origin.GetItemRange(i).Or(b.builder.SyntheticRange)}
	}
	return b.TrySetTerms(keyName, origin.Range, terms...)
}

// TryCopySetting is TrySetTerms for the value of a native setting. It returns false if origin is nil.
func (b Block) TryCopySetting(keyName string, origin *policy.Setting) bool {
	if origin == nil {
		return false
	}
	switch value := origin.Value.(type) {
	case policy.List:
		return b.TrySetNames(keyName, origin, value...)
	case policy.Text:
		return b.TrySetNames(keyName, origin, string(value))
	case policy.Duration:
		return b.TrySetWord(keyName, origin.Range, value.FormatPolicySyntax())
	case policy.Size:
		return b.TrySetWord(keyName, origin.Range, value.Normalize().FormatPolicySyntax())
	}
	return b.TrySetWord(keyName, origin.Range, strings.ToLower(origin.Value.String()))
}
