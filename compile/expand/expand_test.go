package expand_test

import (
	"strings"
	"testing"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/golden/sitetest"
	"github.com/qpolicy/qpolicy/policy/clusterdiff"
)

const (
	clusterBlock   = "cluster c { server = head }\n"
	classBlock     = "nodes n { hosts = \"n[1-4]\", cores = 8 }\n"
	inventoryBlock = "inventory { nodes = \"nodes.csv\", users = \"users.csv\" }\n"
)

// loadFiles compiles the named variant of a site directory that holds files, by name. It leaves the findings for the caller to
// check.
func loadFiles(t *testing.T, variant string, files map[string]string) *compile.Site {
	t.Helper()
	site, err := compile.LoadVariant(sitetest.NewFS(files), variant, ".")
	if err != nil {
		t.Fatal(err)
	}
	return site
}

// assertEquivalent checks that site has no findings, and has the settings, node memory and node classes of the plain policy
// expectedText. It does not compare MOM configurations.
func assertEquivalent(t *testing.T, site *compile.Site, expectedText string) {
	t.Helper()
	if len(site.Findings) > 0 {
		t.Fatalf("%s: %s", site.Findings[0].Range, site.Findings[0].Message)
	}
	expected := sitetest.LoadPolicy(t, expectedText).Cluster
	for _, difference := range clusterdiff.Compare(expected, site.Cluster) {
		t.Error(difference)
	}
	for _, node := range expected.Nodes.All() {
		if actual := site.Cluster.Nodes.Get(node.Name); actual == nil || actual.Memory != node.Memory || actual.Class != node.Class {
			t.Errorf("node %s is %+v, expected %+v", node.Name, actual, node)
		}
	}
}

// assertOneFinding checks that site has exactly one finding, and that it matches expected, which is "file:line|source
// text|substring of the message and help".
func assertOneFinding(t *testing.T, site *compile.Site, expected string) {
	t.Helper()
	fields := strings.Split(expected, "|")
	if len(site.Findings) != 1 {
		t.Fatalf("%d findings, expected %s: %v", len(site.Findings), expected, site.Findings)
	}
	finding := site.Findings[0]
	if finding.Range.String() != fields[0] || finding.Range.Text() != fields[1] || !strings.Contains(finding.Message+" "+finding.Help, fields[2]) {
		t.Errorf("%s|%s|%s %s, expected %s", finding.Range, finding.Range.Text(), finding.Message, finding.Help, expected)
	}
}

func TestRewrite_EqualsPlainPolicy(t *testing.T) {
	for _, test := range []struct{ name, variant, text, expected string }{
		{"scalar constant", "", "queue q { max { walltime = $w } }, constants { w = 2h }", "queue q { max { walltime = 2h } }"},
		{"spliced list", "", "constants { g = [a, b] }, queue q { allow { groups = [$g, c] } }", "queue q { allow { groups = [a, b, c] } }"},
		{"range constant", "", "constants { d = mon..wed, h = 08:00 }, reservation r { hosts = n1, days = $d, hours = $h..10:00, allow { users = a } }",
			"reservation r { hosts = n1, days = mon..wed, hours = 08:00..10:00, allow { users = a } }"},
		{"quoted dollar", "", `host n1 { note = "$w" }, constants { w = 1 }`, `host n1 { note = "\x24w" }`},
		{"list of names", "", "constants { g = [a, b] }, group $g { share = 5% }, user [u, default] { priority = 1 }",
			"group a { share = 5% }, group b { share = 5% }, user u { priority = 1 }, user default { priority = 1 }"},
		{"unselected variant", "", "queue q {}, variant v { queue r {} }", "queue q {}"},
		{"variant merges keys", "v", "queue q { max { walltime = 1d, nodes = 2 } }, variant v { queue q { max { walltime = 2h } }, queue r {} }",
			"queue q { max { walltime = 2h, nodes = 2 } }, queue r {}"},
		{"variant sets constant", "v", "constants { w = 1d }, queue q { max { walltime = $w } }, variant v { constants { w = 2h } }", "queue q { max { walltime = 2h } }"},
		{"variant changes one of a list", "v", "group [a, b] { share = 5% }, variant v { group b { share = 6% } }", "group a { share = 5% }, group b { share = 6% }"},
		{"variant clears block", "v", "queue q { max { nodes = 2 } }, fairshare { windows = 3 }, variant v { queue q { max = none }, fairshare = none }", "queue q {}"},
		{"variant refills cleared block", "v", "template t { max { nodes = 2 } }, queue q extends t { max = none }, variant v { queue q { max { cores = 4 } } }", "queue q { max { cores = 4 } }"},
		{"variant changes one host", "v", `host "n[1-2]" { state = offline }, variant v { host n2 { state = none } }`, "host n1 { state = offline }"},
		{"variant changes raw setting", "v", "maui { DEFERCOUNT = 1 }, maui override { RESDEPTH = 50 }, variant v { maui { RESDEPTH = 60 }, maui override { DEFERCOUNT = 2 } }",
			"maui { DEFERCOUNT = 2 }, maui override { RESDEPTH = 60 }"},
		{"variant removes", "v", `queue [q, r] {}, host "n[1-2]" { cores = 1 }, variant v { remove { queue = r, host = n1 } }`, "queue q {}, host n2 { cores = 1 }"},
	} {
		t.Run(test.name, func(t *testing.T) {
			site := loadFiles(t, test.variant, map[string]string{"site.qp": clusterBlock + classBlock + test.text})
			assertEquivalent(t, site, clusterBlock+classBlock+test.expected)
		})
	}
}

func TestRewrite_ReportsOneError(t *testing.T) {
	for text, expected := range map[string]string{
		"constants { long = 1d }, queue q { max { walltime = $lnog } }": `$lnog|did you mean "long"`,
		"constants { w = [1d] }, queue q { max { walltime = $w } }":     "$w|not a list",
		"constants { w = 1d }, queue q { allow { users = $w } }":        "$w|is a duration (1d), not the name of a user",
		"constants { w = 1GiB }, queue q { max { walltime = $w } }":     "$w|expected a duration",
		"constants { a = 1, b = $a }":                                   "$a|cannot refer to another constant",
		"constants { a = 1 }, constants { a = 2 }":                      "a|defined twice",
		"group [a, b] {}, group b {}":                                   "group b|defined twice",
		"variant v { constants { w = 1 } }":                             `w|no constant "w"`,
		"variant v { queue q {}, queue q {} }, queue q {}":              "queue q|defined twice",
		"variant v { remove { queue = q } }":                            `q|no queue "q" to remove`,
		"variant v { variant w {} }":                                    "variant w|cannot contain a variant",
		"variant v {}, variant default {}":                              "default|without a variant",
		`variant v { inventory { users = "../users.csv" } }`:            `"../users.csv"|outside the site directory`,
		`variant v { inventory { users = "/users.csv" } }`:              `"/users.csv"|absolute paths are not followed`,
		`variant v { inventory { users = "maui-private.cfg" } }`:        `"maui-private.cfg"|.csv or .tsv`,
	} {
		t.Run(text, func(t *testing.T) {
			variant := ""
			if strings.HasPrefix(text, "variant v") {
				variant = "v"
			}
			assertOneFinding(t, loadFiles(t, variant, map[string]string{"site.qp": clusterBlock + classBlock + text}), "site.qp:3|"+expected)
		})
	}
}

func TestRewrite_ReadsSpreadsheetFormats(t *testing.T) {
	const expected = clusterBlock + `nodes a { hosts = "n1,n3", cores = 8, memory = 31GiB, features = [ib, ssd], speed = 1.5 }
nodes b { hosts = "m[1-2]", cores = 4, dedicated = true }
host n3 { features = none, speed = none, state = offline, note = "fan, left" }
user u1 { priority = 5, limit { cores = 16 } }`
	const declarations = "nodes b { dedicated = true, cores = 4 }, host n3 { state = offline }, user u1 { priority = 5 }"
	for name, nodes := range map[string]string{
		"plain": "host,class,cores,memory,features,speed,note\nn1,a,8,31GiB,ib ssd,1.5,\nm[1-2],b\nn3,a,8,31GiB,,,\"fan, left\"\n",
		"European Excel": "\ufeffsep=;\r\nNode list;;;\r\n;;\r\nHost;Class;Cores;Memory;Features;Speed;Note;# rack;;\r\n" +
			"n1;a;8,00;31\u00a0GiB;ib, ssd;1,50;;7;;\r\n;;;;\r\nm1;b;;;;;\r\nm2 ;b;;;;;\r\nn3;a;8;31 GiB;;;fan, left\r\n",
		"tabs": "class\thost\tnote\tcores\tmemory\tfeatures\tspeed\n# spare\na\tn1\t\t8.0\t31GiB\t\"ib,ssd\"\t1.5\nb\tm[1-2]\na\tn3\tfan, left\t8\t31GiB",
	} {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{"site.qp": clusterBlock + inventoryBlock + declarations, "nodes.csv": nodes, "users.csv": "user,priority,limit.cores\nu1,1,16\n"}
			assertEquivalent(t, loadFiles(t, "", files), expected)
		})
	}
}

func TestRewrite_InventoryErrorPointsAtRow(t *testing.T) {
	const firstRows = "host,class,cores\nn1,a,8\n"
	for nodes, expected := range map[string]string{
		firstRows + "n2,a,many":      "nodes.csv:3|many|expected a whole number",
		firstRows + `n2,a,"1,024"`:   `nodes.csv:3|"1,024"|expected a whole number`,
		firstRows + "n2,a,":          "nodes.csv:3|n2,a,|host n2 needs cores",
		firstRows + "n2,,8":          `nodes.csv:3|n2,,8|"class" is empty`,
		firstRows + "n1,b,8":         "nodes.csv:3|n1,b,8|host n1 is defined twice",
		firstRows + "n/2,a,8":        "nodes.csv:3|n/2|may contain only",
		firstRows + "n2,a,8,ib":      "nodes.csv:3|ib|column that has no name",
		firstRows + "n2,A,8":         `nodes.csv:3|A|is written as "a" in another row`,
		firstRows + "gpu n2,a,8":     "nodes.csv:3|gpu n2|contains white space",
		firstRows + "Total,,8":       "nodes.csv:3|Total|row of totals",
		firstRows + "n2,\"a,8\nn3":   `nodes.csv:3|n2,"a,8|invalid CSV`,
		"host,class,coers\nn1,a,8":   `nodes.csv:1|coers|did you mean "cores"`,
		"name,class,cores\nn1,a,8":   `nodes.csv:1|name,class,cores|no header row with the column "host"`,
		"host,class,cores,Cores\nn1": "nodes.csv:1|Cores|defined twice",
		"host,class,cores\n":         "nodes.csv:1|host,class,cores|no host",
	} {
		t.Run(expected, func(t *testing.T) {
			assertOneFinding(t, loadFiles(t, "", map[string]string{"site.qp": clusterBlock + inventoryBlock, "nodes.csv": nodes, "users.csv": "user\n"}), expected)
		})
	}
}
