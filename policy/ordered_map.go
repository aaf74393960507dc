package policy

import (
	"slices"
)

// OrderedMap maps names to items and keeps their insertion order. The zero value is an empty map.
type OrderedMap[T any] struct {
	names  []string
	items  []*T
	byName map[string]mapEntry[T]
}

type mapEntry[T any] struct {
	item           *T
	insertionIndex int // stale once an earlier item is deleted
}

// NewOrderedMap returns an empty map with capacity for n items.
func NewOrderedMap[T any](n int) OrderedMap[T] {
	return OrderedMap[T]{names: make([]string, 0, n), items: make([]*T, 0, n), byName: make(map[string]mapEntry[T], n)}
}

// Get returns the named item, or nil.
func (t *OrderedMap[T]) Get(name string) *T { return t.byName[name].item }

// All lists the items in the order added. The caller must not change the list.
func (t *OrderedMap[T]) All() []*T { return t.items }

// Names lists the items' names in the order added. The caller must not change the list.
func (t *OrderedMap[T]) Names() []string { return t.names }

// Len returns the number of items.
func (t *OrderedMap[T]) Len() int { return len(t.items) }

// Put adds an item at the end, or replaces the one of that name in place.
func (t *OrderedMap[T]) Put(name string, item *T) {
	if t.byName == nil {
		t.byName = map[string]mapEntry[T]{}
	}
	index := t.findIndex(name)
	if index >= 0 {
		t.items[index] = item
	} else {
		index = len(t.names)
		t.names = append(t.names, name)
		t.items = append(t.items, item)
	}
	t.byName[name] = mapEntry[T]{item: item, insertionIndex: index}
}

// findIndex returns the index of the named item, or -1.
func (t *OrderedMap[T]) findIndex(name string) int {
	r, known := t.byName[name]
	if !known {
		return -1
	}
	if r.insertionIndex < len(t.names) && t.names[r.insertionIndex] == name {
		return r.insertionIndex
	}
	return slices.Index(t.names, name)
}

// Delete removes the named item, if there is one. It works in place, so earlier results of All and Names become invalid.
func (t *OrderedMap[T]) Delete(name string) {
	if i := t.findIndex(name); i >= 0 {
		t.names = slices.Delete(t.names, i, i+1)
		t.items = slices.Delete(t.items, i, i+1)
		delete(t.byName, name)
	}
}
