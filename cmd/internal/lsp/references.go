package lsp

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/mauicfg"
	"github.com/qpolicy/qpolicy/lang/nodes"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// symbolKind is a namespace of symbols, identified by the keyword that declares them.
type symbolKind string

const (
	queueSymbol       symbolKind = "queue" // and route
	nodeClassSymbol   symbolKind = "nodes"
	templateSymbol    symbolKind = "template"
	qosSymbol         symbolKind = "qos"
	reservationSymbol symbolKind = "reservation"
	constantSymbol    symbolKind = "constant"
	featureSymbol     symbolKind = "feature" // a class's name is one too
)

// getSymbolKind returns the kind of symbol that a policy's keyword declares, or "". A route is a queue.
func getSymbolKind(keyword string) symbolKind {
	switch kind := symbolKind(keyword); kind {
	case "route":
		return queueSymbol
	case queueSymbol, nodeClassSymbol, templateSymbol, qosSymbol, reservationSymbol:
		return kind
	}
	return ""
}

// symbolReference is one occurrence of a symbol's name.
type symbolReference struct {
	kind          symbolKind
	nameRange     diag.Range // without quotes
	isDeclaration bool
}

type symbolReferences []symbolReference

// getValueSymbolKind returns the kind of symbol that a native setting's value refers to, or "".
func getValueSymbolKind(setting string) symbolKind {
	switch setting {
	case "default_queue", "route_destinations", "resources_default.queue", "CLASSLIST", "SRCLASSLIST":
		return queueSymbol
	case "QDEF", "QLIST", "QOSLIST", "SRQOSLIST":
		return qosSymbol
	case "resources_default.neednodes", "NODEFEATURES", "SRFEATURES", "NODESETLIST", "DEFAULT.FEATURES":
		return featureSymbol
	}
	return ""
}

// getIndexSymbolKind returns the kind of symbol in the index of a Maui statement, as in CLASSCFG[batch], or "".
func getIndexSymbolKind(statement string) symbolKind {
	switch {
	case statement == string(schema.ClassCfg):
		return queueSymbol
	case statement == string(schema.QOSCfg):
		return qosSymbol
	case strings.HasPrefix(statement, "SR"):
		return reservationSymbol
	}
	return ""
}

// normalizeTorqueName returns "name.resource", or name alone if resource is "", with name in lower case as in the
// catalogue. qmgr ignores the case of attribute names.
func normalizeTorqueName(name, resource string) string {
	return strings.TrimSuffix(strings.ToLower(name)+"."+resource, ".")
}

// findSymbolReferences returns every occurrence of a symbol in a policy, a qmgr script, a maui.cfg, a nodes file or the #PBS
// lines of a job script. Other types of file have none.
func findSymbolReferences(input source.Input) (found symbolReferences) {
	switch input.Type {
	case source.Policy:
		found.addFromPolicy(input.File)
	case source.Qmgr:
		found.addFromQmgr(input.File)
	case source.Maui:
		found.addFromMaui(input.File)
	case source.Nodes:
		for line := range nodes.Parse(input.File) {
			for _, property := range line.Properties {
				found.addReference(featureSymbol, property, true)
			}
		}
	case source.Script:
		for line := range input.File.Lines() {
			if strings.HasPrefix(line.Text(), "#PBS") {
				found.addFromQsubArguments(line)
			}
		}
	}
	return found
}

// addReference appends a reference to the name in nameRange, unless kind or the name is empty, or the name is DEFAULT.
func (references *symbolReferences) addReference(kind symbolKind, nameRange diag.Range, isDeclaration bool) {
	if kind != "" && nameRange.Len() > 0 && nameRange.Text() != "DEFAULT" {
		*references = append(*references, symbolReference{kind: kind, nameRange: nameRange, isDeclaration: isDeclaration})
	}
}

// addList appends a reference of kind for each name in a native list, without Maui's prefixes and suffixes. It skips
// queue@server, which is a queue of another site.
func (references *symbolReferences) addList(kind symbolKind, value diag.Range) {
	if kind == "" {
		return
	}
	for _, item := range value.FieldsAny(diag.Whitespace + `,:[]"'&^+=!`) {
		if !strings.Contains(item.Text(), "@") {
			references.addReference(kind, item.Slice(0, len(strings.TrimRight(item.Text(), "-"))), false)
		}
	}
}

// addFromPolicy appends every declaration and use of a symbol in a policy file.
func (references *symbolReferences) addFromPolicy(file *diag.File) {
	schemas := newBlockSchemaCache()
	for token := range lang.IterateTokens(file) {
		block, at := schemas.getSchema(token.Block), token.InnerRange()
		switch isNative := len(block.scopes) > 0; {
		case token.IsReference():
			references.addReference(constantSymbol, at.From(1), false)
		case token.Role == lang.KeyRole && token.Block != nil && token.Block.Key == "constants":
			references.addReference(constantSymbol, at, token.Block.Parent == nil)
		case token.Role == lang.NameRole && (token.Block == nil || token.Block.Key == "variant"):
			references.addReference(getSymbolKind(token.Key), at, true)
		case token.Role == lang.NameRole && isNative:
			references.addReference(getIndexSymbolKind(token.Key), at, false)
		case token.Role == lang.ParentRole:
			references.addReference(templateSymbol, at, false)
		case token.Role != lang.ValueRole || token.Is("none") || token.Block == nil:
		case isNative && block.scopes[0].IsTorque():
			name, resource, _ := strings.Cut(token.Key, ".")
			references.addList(getValueSymbolKind(normalizeTorqueName(name, resource)), at)
		case isNative:
			name, _, _ := strings.Cut(token.Key, "[")
			references.addList(getValueSymbolKind(name), at)
		case token.Key == "submit":
			references.addFromQsubArguments(at)
		case token.Key == "features":
			references.addReference(featureSymbol, at, !slices.Contains([]string{"reservation", "node_sets", "runs_on"}, token.Block.Key))
		default:
			references.addReference(block.getReferencedKind(token.Key), at, false)
		}
	}
}

// qsubSymbolPattern has one capture group each for a queue, a QOS, a reservation and a node specification.
var qsubSymbolPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^|\s)-q\s*['\\"]*([\w.-]+)|\b(?:qos=|QOS:)([\w.-]+)|\b(?:advres=|ADVRES:)([\w-]+)|\bnodes=([\w.:=+-]+)`)
})

// addFromQsubArguments appends the queues, QOS, reservations and node features that qsub's arguments name.
func (references *symbolReferences) addFromQsubArguments(args diag.Range) {
	for _, match := range qsubSymbolPattern().FindAllStringSubmatchIndex(args.Text(), -1) {
		for i, kind := range []symbolKind{queueSymbol, qosSymbol, reservationSymbol, featureSymbol} {
			if from, to := match[2*i+2], match[2*i+3]; from >= 0 {
				for _, name := range args.Slice(from, to).FieldsAny(":+") {
					references.addReference(kind, name, false)
				}
			}
		}
	}
}

// addFromQmgr appends the declarations and uses of queues in a qmgr script, and the features that neednodes names. It omits the
// properties of nodes.
func (references *symbolReferences) addFromQmgr(file *diag.File) {
	for _, command := range qmgr.Parse(file).Commands {
		for _, name := range command.Names {
			if at, _, _ := name.Range.Cut("@"); command.Object == "queue" {
				references.addReference(queueSymbol, at, command.Verb == qmgr.Create)
			}
		}
		for _, attribute := range command.Attributes {
			references.addList(getValueSymbolKind(normalizeTorqueName(attribute.Name.Text, attribute.Resource.Text)), attribute.Value.Range)
		}
	}
}

// addFromMaui appends every declaration and use of a symbol in a maui.cfg.
func (references *symbolReferences) addFromMaui(file *diag.File) {
	for _, statement := range mauicfg.Parse(file).Statements {
		kind := getIndexSymbolKind(statement.Name.Text)
		references.addReference(kind, statement.Index.Range, kind != queueSymbol)
		if !isXCFGStatement(statement.Name.Text) {
			for word, rest := statement.Rest.CutWord(); word.Text != ""; word, rest = rest.CutWord() {
				references.addList(getValueSymbolKind(statement.Name.Text), word.Range)
			}
			continue
		}
		for _, attribute := range mauicfg.ParseAttributes(statement.Name.Text, statement.Rest) {
			references.addList(getValueSymbolKind(attribute.Name.Text), attribute.Value.Range)
		}
	}
}
