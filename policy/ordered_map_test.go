package policy

import (
	"slices"
	"testing"
)

func TestOrderedMap_PutKeepsIndexAfterDelete(t *testing.T) {
	var table OrderedMap[int]
	for i, name := range []string{"a", "b", "c", "d"} {
		table.Put(name, &i)
	}
	table.Delete("a")
	table.Put("b", new(10))
	table.Put("d", new(30))
	table.Delete("c")
	if all := table.All(); !slices.Equal(table.Names(), []string{"b", "d"}) || *all[0] != 10 || *all[1] != 30 || table.Get("d") != all[1] {
		t.Errorf("got %v", table.Names())
	}
}
