package typecheck

import "slices"

// listExpandedKeys describes the blocks that package expand removes before type checking, for editors and for
// suggestions. They are bound to no field.
func listExpandedKeys() []Key {
	return []Key{
		newBlockKey("constants", "named values, used as $NAME", func() []Key { return nil }),
		newBlockKey("inventory", "CSV files with one row for each declaration", func() []Key {
			var keys []Key
			for _, name := range []string{"nodes", "users", "groups", "accounts"} {
				keys = append(keys, Key{Name: name, Doc: "a CSV file of " + name + ", in the policy's directory", ValueDescription: "a file name"})
			}
			return keys
		}),
		{Name: "variant", Doc: "declarations that --variant merges over the others", IsNamed: true, ListKeys: listVariantKeys},
	}
}

// listVariantKeys returns the top-level keys except variant, and the remove block.
func listVariantKeys() []Key {
	keys := slices.DeleteFunc(ListTopLevelKeys(), func(key Key) bool { return key.Name == "variant" })
	var kinds []Key
	for _, key := range keys {
		if key.IsNamed && key.Name != "cluster" {
			kinds = append(kinds, Key{Name: key.Name, Doc: "the declarations to remove", ValueDescription: "a list of names", ReferencedKinds: []string{key.Name}})
		}
	}
	return append(keys, newBlockKey("remove", "the declarations that the variant does not have", func() []Key { return kinds }))
}
