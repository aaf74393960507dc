package lsp

import (
	"maps"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
)

// Everything in these sites is called x. The letter before each says its kind, and is dropped: Queue,
// Class, Template, qoS, Reservation, K for a constant. A "!" marks the declaration.
var sameNameSites = map[string]files{
	"policy": {
		"a.qp": `cluster x { server = x, admins = [x], default_queue = Q·x } # x
nodes !C·x { hosts = x, cores = 1, partition = x }
template !T·x { qos = S·x, runs_on = C·x }
qos !S·x { priority = 1 }
user x { qos_list = ["S·x"], maui { QDEF = S·x } }
maui { CLASSCFG Q·x { QLIST = "S·x&" } }
`,
		"b.qp": `queue !Q·x extends T·x { runs_on = [
  C·x,
], allow { groups = [x] } }
route r { to = [Q·x], torque { route_destinations = "Q·x,x@far" } }
template t { allow { queues = Q·x } }
reservation !R·x { classes = C·x, features = [C·x], allow { queues = [Q·x], qos = [S·x], users = [x] } }
test "é x" { submit = "-N x -q Q·x -l nodes=1:C·x,qos=S·x", expect { queue = Q·x, never_on = [C·x] } }
constants { !K·x = 1 }
variant v { constants { K·x = 2 }, queue Q·x { priority = $K·x } }
queue half { qos = S·x, max {
`,
		"job.pbs": "#PBS -q Q·x\necho -q x\n",
	},
	"native": {
		"server.qmgr": "create queue !Q·x\r\nset queue Q·x acl_users = x\r\ns q r route_destinations += \"Q·x,far\"\r\nset server default_queue = Q·x\r\n",
		"maui.cfg":    "CLASSCFG[Q·x] QDEF=S·x\nUSERCFG[x] QLIST=b:S·x&\nSRCFG[!R·x] CLASSLIST=Q·x- USERLIST=x\nSRCFG[R·x] QOSLIST=S·x\n#INCLUDE more\n",
		"more":        "QOSCFG[!S·x] PRIORITY=1\n",
		"nodes":       "x np=1 x\n",
	},
}

// removeMarkers returns a copy of site without the markers of sameNameSites. replace has further pairs of old and new
// text, which take precedence.
func removeMarkers(site files, replace ...string) files {
	texts := files{}
	for name, text := range site {
		texts[name] = strings.NewReplacer(append(replace, "!", "", "Q·", "", "C·", "", "T·", "", "S·", "", "R·", "", "K·", "")...).Replace(text)
	}
	return texts
}

func TestRenameAndDefinition_FromEveryReference(t *testing.T) {
	for _, site := range sameNameSites {
		e := newEditor(t, removeMarkers(site))
		for name, text := range site {
			for i := range text {
				if !strings.HasPrefix(text[i:], "·") {
					continue
				}
				mark := text[i-1:i] + "·x"
				at := e.setText(name, removeMarkers(files{name: text[:i] + "·‸" + text[i+len("·"):]})[name])
				found := e.sendRequest[[]protocol.Location]("textDocument/definition", &protocol.DefinitionParams{TextDocumentPositionParams: at})
				for declarationFile, markedText := range removeMarkers(site, "!"+mark, "‸x") {
					expected, _, declares := strings.Cut(markedText, "‸")
					if !declares {
						continue
					}
					if len(found) != 1 || found[0].URI != e.getDocumentID(declarationFile).URI {
						t.Fatalf("%s at %v is defined at %v", name, at.Position, found)
					}
					if before, _, _ := splitAtRange(e.texts[declarationFile], found[0].Range); before != expected {
						t.Errorf("%s at %v is defined at %v", name, at.Position, found)
					}
				}
				e.applyEdits(e.sendRequest[protocol.WorkspaceEdit]("textDocument/rename", &protocol.RenameParams{TextDocumentPositionParams: at, NewName: "fresh"}).Changes)
				if !maps.Equal(e.texts, removeMarkers(site, mark, "fresh")) {
					t.Fatalf("renaming %s in %s at %v gives %v", mark, name, at.Position, e.texts)
				}
				e.texts = removeMarkers(site)
			}
		}
	}
}

func TestRename_RejectsInvalidNames(t *testing.T) {
	e := newEditor(t, newValidSite())
	for _, c := range []struct{ text, name, expected string }{
		{"route ‸r {}", "batch", "is taken"},
		{"route ‸r {}", "a_name_of_sixteen", "longer than 15"},
		{"route ‸r {}", "a b", "may contain only"},
		{"route ‸r {}", "", "may contain only"},
		{"template ‸r {}", "none", "reserved"},
		{"nodes ‸n { features = [ib] }", "ib", "is taken"},
		{"user ‸ann {}", "bob", "only a queue"},
	} {
		_, err := e.conn.Call(t.Context(), "textDocument/rename", &protocol.RenameParams{TextDocumentPositionParams: e.setText("a.qp", c.text), NewName: c.name}, nil)
		if err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%s to %q: %v", c.text, c.name, err)
		}
	}
}
