package lsp

import (
	"slices"
	"sync"

	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// blockSchema lists what a block of a policy may contain. That of a template is the union over all
// kinds of declaration.
type blockSchema struct {
	keys     []typecheck.Key
	scopes   []schema.Scope // of a block of native settings
	children map[string]*blockSchema
}

// blockSchemaCache memoizes the schema of each block. The nil block is the top level.
type blockSchemaCache map[*lang.Block]*blockSchema

// getTopLevelSchema returns the root of the schemas, which all requests share. The server handles one request at a time.
var getTopLevelSchema = sync.OnceValue(func() *blockSchema { return &blockSchema{keys: typecheck.ListTopLevelKeys()} })

func newBlockSchemaCache() blockSchemaCache { return blockSchemaCache{nil: getTopLevelSchema()} }

// getSchema returns the schema of block, or of the top level if it is nil, and caches it.
func (b blockSchemaCache) getSchema(block *lang.Block) *blockSchema {
	if b[block] == nil {
		b[block] = b.getSchema(block.Parent).getChild(block.Key)
	}
	return b[block]
}

// getChild returns the schema of the nested block whose key is name, and caches it unless it is empty. A template allows the
// keys of every kind of declaration, and a block with an unknown key allows none.
func (c *blockSchema) getChild(name string) *blockSchema {
	if c.children[name] != nil {
		return c.children[name]
	}
	child := &blockSchema{}
	isTemplate := name == "template" && slices.ContainsFunc(c.keys, func(k typecheck.Key) bool { return k.Name == name })
	for _, key := range c.keys {
		switch {
		case key.ListKeys != nil && (key.Name == name || isTemplate && key.Name != "variant" && key.Name != "inventory"):
			child.keys = append(child.keys, key.ListKeys()...)
		case key.Scope != "" && key.Name == name && !slices.Contains(child.scopes, key.Scope):
			child.scopes = append(child.scopes, key.Scope)
		}
	}
	if slices.Contains(c.scopes, schema.Parameter) && isXCFGStatement(name) {
		child.scopes = []schema.Scope{schema.Scope(name)}
	}
	if child.keys == nil && child.scopes == nil {
		return child // caching each misspelled key would grow without limit
	}
	if c.children == nil {
		c.children = map[string]*blockSchema{}
	}
	c.children[name] = child
	return child
}

// isXCFGStatement reports whether a Maui parameter takes attributes, as USERCFG does.
func isXCFGStatement(name string) bool {
	scope := schema.Scope(name)
	return slices.Contains(schema.Scopes, scope) && !scope.IsTorque() && scope != schema.Parameter && scope != schema.MOM
}

// getReferencedKind returns the kind of symbol that the value of a key refers to, or "".
func (c *blockSchema) getReferencedKind(name string) symbolKind {
	for _, key := range c.keys {
		if key.Name == name && len(key.ReferencedKinds) > 0 {
			return getSymbolKind(key.ReferencedKinds[0])
		}
	}
	return ""
}
