package typecheck

import (
	"slices"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/internal/keyword"
	"github.com/qpolicy/qpolicy/compile/internal/valuetype"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// Key describes an assignment or a block that is valid inside a block or at the top level. It is bound
// to a field of one object, which it reads from syntax and unparses.
type Key struct {
	Name, Doc        string
	ValueDescription string // the value's type, for messages; "" for a block
	Form             valuetype.Form
	EnumValues       []string     // the values to offer as completions
	ReferencedKinds  []string     // the kinds of declaration that the value may name
	IsNamed          bool         // the block has a name
	ListKeys         func() []Key // the keys inside the block
	Scope            schema.Scope // for a raw block, in place of ListKeys: the catalogue scope of its settings

	requiresSlurm bool // Torque and Maui cannot state it

	read    func(*checker, *lang.Item) // nil for a block that only groups ListKeys
	clear   func()                     // implements "= none"; nil for such a block too
	unparse func() []*OutputNode       // the inverse of read
}

// newValueKey returns a key that stores the result of parse in field. doc is its help text, and description names its type in
// messages. parse reports its own errors.
func newValueKey[T any](name, doc, description string, field *policy.Optional[T], parse func(*valuetype.Context, *lang.Value) (T, bool)) Key {
	return Key{
		Name:             name,
		Doc:              doc,
		ValueDescription: description,
		clear:            func() { *field = policy.Optional[T]{} },
		unparse:          func() []*OutputNode { return unparseValue(name, *field) },
		read: func(c *checker, item *lang.Item) {
			if value, ok := parse(c.Context, item.Value); ok {
				*field = policy.NewOptional(value, item.Range)
			}
		},
	}
}

// newScalarKey returns a key whose value is one atom.
func newScalarKey[T any](name string, field *policy.Optional[T], scalar valuetype.Type[T], doc string) Key {
	key := newValueKey(name, doc, scalar.Description, field, func(c *valuetype.Context, value *lang.Value) (T, bool) {
		if value.IsList || value.Terms[0].To != nil {
			c.ReportError(errorlist.RuleWrongType, value.Range, "", "%s takes %s, not a list or a range", name, scalar.Description)
			var zero T
			return zero, false
		}
		return scalar.Parse(c, value.Terms[0].Atom)
	})
	key.Form = scalar.Form
	key.EnumValues = scalar.EnumValues
	key.ReferencedKinds = scalar.ReferencedKinds
	if scalar.Format != nil {
		key.unparse = func() []*OutputNode {
			if !field.IsSet {
				return nil
			}
			return []*OutputNode{{Key: name, Terms: []string{scalar.Format(field.Value)}, Ranges: []diag.Range{field.Range}}}
		}
	}
	return key
}

// newListKey returns a key whose value is a list of distinct names. A single name needs no brackets.
func newListKey(name string, field *policy.Names, element valuetype.Type[policy.Text], doc string) Key {
	key := newValueKey(name, doc, "a list, each "+element.Description, field, func(c *valuetype.Context, value *lang.Value) ([]policy.Optional[policy.Text], bool) {
		var names []policy.Optional[policy.Text]
		isValid := c.CheckList(value)
		isListed := make(map[policy.Text]bool, len(value.Terms))
		for _, term := range value.Terms {
			text, ok := element.Parse(c, term.Atom)
			if ok && isListed[text] {
				c.ReportError(errorlist.RuleDuplicate, term.Range, "", "%q is listed twice", text)
				ok = false
			}
			isListed[text] = true
			isValid = isValid && ok
			names = append(names, policy.NewOptional(text, term.Range))
		}
		return names, isValid
	})
	key.Form = valuetype.ListForm
	key.EnumValues = element.EnumValues
	key.ReferencedKinds = element.ReferencedKinds
	return key
}

// newHoursKey returns a key whose value is a range of clock times, such as 08:00..18:00.
func newHoursKey(name string, field *policy.Optional[policy.Window], doc string) Key {
	return newValueKey(name, doc, valuetype.HoursDescription, field, valuetype.ParseHours)
}

// newDaysKey returns a key whose value is days and ranges of days.
func newDaysKey(name string, field *policy.Optional[[]policy.Weekday], doc string) Key {
	key := newValueKey(name, doc, "days", field, valuetype.ParseDays)
	key.EnumValues = keyword.Weekdays
	return key
}

// newBlockKey returns the key of an unnamed block. listKeys returns the keys inside it, and is called only on demand.
func newBlockKey(name, doc string, listKeys func() []Key) Key {
	return Key{Name: name, Doc: doc, ListKeys: listKeys}
}

// bindFactorKeys returns a key for each term that a weighted sum may have. Assigning one moves that term to the end of factors.
func bindFactorKeys[T any](factors *policy.Factors[T], terms keyword.Table, weightType valuetype.Type[T]) []Key {
	keys := make([]Key, len(terms))
	for i, term := range terms {
		var weight policy.Optional[T]
		key := newScalarKey(term.Name, &weight, weightType, term.Doc)
		readWeight := key.read
		removeTerm := func() {
			*factors = slices.DeleteFunc(*factors, func(factor policy.Factor[T]) bool { return factor.Name == term.Name })
		}
		key.clear = removeTerm
		key.read = func(c *checker, item *lang.Item) {
			readWeight(c, item)
			if weight.IsSet {
				removeTerm()
				*factors = append(*factors, policy.Factor[T]{Name: term.Name, Optional: weight})
			}
		}
		// Key i unparses factor i, whatever its name, to preserve the order of the sum.
		key.unparse = func() []*OutputNode {
			if i >= len(*factors) {
				return nil
			}
			return unparseValue((*factors)[i].Name, (*factors)[i].Optional)
		}
		keys[i] = key
	}
	return keys
}

// filterKeys returns the keys that are in names. It modifies keys in place.
func filterKeys(keys []Key, names ...string) []Key {
	return slices.DeleteFunc(keys, func(key Key) bool { return !slices.Contains(names, key.Name) })
}

func findKeyByName(keys []Key, name string) *Key {
	if i := slices.IndexFunc(keys, func(key Key) bool { return key.Name == name }); i >= 0 {
		return &keys[i]
	}
	return nil
}

// FindKey returns the key with the given name, or nil. If there are two, as for torque in a cluster
// block, isBlock selects the block or the assignment.
func FindKey(keys []Key, name string, isBlock bool) *Key {
	if i := slices.IndexFunc(keys, func(key Key) bool { return key.Name == name && (key.ValueDescription == "") == isBlock }); i >= 0 {
		return &keys[i]
	}
	return findKeyByName(keys, name)
}

// clearValue unsets the key's field, or every field of a block.
func (k *Key) clearValue() {
	if k.clear != nil {
		k.clear()
	} else if k.ListKeys != nil {
		for _, nested := range k.ListKeys() {
			nested.clearValue()
		}
	}
}

// readItems reads the items of the block named blockName into the fields that keys are bound to. It reports unknown and
// repeated keys, and invalid values. It skips an item with a syntax error, and lets raw and named blocks repeat.
func (c *checker) readItems(blockName string, keys []Key, items []*lang.Item) {
	// A key may occur in both forms, because a variant can add "max = none" to a max block, or the reverse.
	assignments, blocks := map[string]diag.Range{}, map[string]diag.Range{}
	for _, item := range items {
		key := FindKey(keys, item.Key.Text, item.Value == nil)
		if key == nil || key.requiresSlurm && !c.IsSlurmOnly {
			c.reportUnknownKey(blockName, keys, item)
			continue
		}
		if hasInvalidValue(item) {
			continue
		}
		definitions := assignments
		if item.Value == nil {
			definitions = blocks
		}
		mayRepeat := key.Scope != "" || key.IsNamed
		if mayRepeat || c.AddUniqueName(definitions, key.Name, item.Key.Range) {
			c.readItem(key, item)
		}
	}
}

// readItem reads item into the field that key is bound to. "= none" clears the field.
func (c *checker) readItem(key *Key, item *lang.Item) {
	switch {
	case item.Value != nil && item.Value.Is("none"):
		key.clearValue()
	case !c.checkItemForm(key, item):
	case key.read != nil:
		key.read(c, item)
	default:
		c.readItems(key.Name, key.ListKeys(), item.Items)
	}
}

// checkItemForm returns whether item is an assignment or a block, named or not, as key requires, and extends a template
// only if it is a top-level declaration. Otherwise it reports an error.
func (c *checker) checkItemForm(key *Key, item *lang.Item) bool {
	switch {
	case key.ValueDescription != "" && item.Value == nil:
		c.ReportError(errorlist.RuleWrongType, item.Range, "write "+key.Name+" = ...", "%s takes %s, not a block", key.Name, key.ValueDescription)
	case key.ValueDescription == "" && item.Value != nil:
		c.ReportError(errorlist.RuleWrongType, item.Range, "write "+key.Name+" { ... }", "%s is a block", key.Name)
	case key.IsNamed && item.Name == nil:
		c.ReportError(errorlist.RuleBadName, item.Range, "write "+key.Name+" NAME { ... }", "%s needs a name", key.Name)
	case !key.IsNamed && key.Scope == "" && item.Name != nil:
		c.ReportError(errorlist.RuleBadName, item.Name.Range, "", "%s takes no name", key.Name)
	case item.Parent != nil && !c.mayExtend[item]:
		c.ReportError(errorlist.RuleWrongType, item.Parent.Range, "", "only a top-level declaration can extend a template")
	default:
		return true
	}
	return false
}
