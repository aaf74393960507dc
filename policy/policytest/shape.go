package policytest

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// Shape holds the number of each kind of object in a generated site. Classes, Queues, Users, Groups, Features
// and Reservations must be positive, and Nodes at least minClassSize for each class, and four for each reservation.
type Shape struct {
	Seed                            uint64 // decides all but the counts
	Nodes, Classes, Features        int
	Queues, Templates               int
	Users, Groups, Accounts         int
	Reservations, DatedReservations int
	Variants                        int
	UsesInventory                   bool // the users and hosts are rows of CSV files
}

// minClassSize leaves a class with enough nodes for its queues' jobs after one is removed.
const minClassSize = 6

// DrawShape returns random object counts for a generated site. Each count is log-uniform, so that different kinds of object
// dominate in different sites.
func DrawShape(seed uint64) Shape {
	random := rand.New(rand.NewPCG(seed, 0))
	drawCount := func(maximum float64) int { return int(math.Pow(maximum+1, random.Float64())) }
	shape := Shape{
		Seed:              seed,
		Classes:           drawCount(20),
		Features:          drawCount(12),
		Queues:            drawCount(15),
		Templates:         drawCount(20) - 1,
		Users:             10 * drawCount(100),
		Groups:            drawCount(50),
		Accounts:          drawCount(20) - 1,
		Reservations:      drawCount(12),
		DatedReservations: drawCount(10) - 1,
		Variants:          random.IntN(2) * drawCount(3),
		UsesInventory:     random.IntN(2) == 0,
	}
	shape.Nodes = max(50*drawCount(10), minClassSize*shape.Classes)
	return shape
}

// Scale returns the shape with each count multiplied by factor.
func (s Shape) Scale(factor int) Shape {
	for _, count := range []*int{
		&s.Nodes, &s.Classes, &s.Features, &s.Queues, &s.Templates, &s.Users, &s.Groups, &s.Accounts, &s.Reservations, &s.DatedReservations, &s.Variants,
	} {
		*count *= factor
	}
	return s
}

// ShapeNode is one node of a generated site.
type ShapeNode struct {
	Name, Class      string
	Cores, MemoryGiB int
}

// CountNodes returns the number of nodes in the site: Nodes, rounded down so that the classes are equally large.
func (s Shape) CountNodes() int { return s.Nodes / s.Classes * s.Classes }

// GetNode returns the name, class and hardware of the generated site's node at index. Consecutive nodes are of different
// classes.
func (s Shape) GetNode(index int) ShapeNode {
	class := index % s.Classes
	return ShapeNode{
		Name:      fmt.Sprintf("c%dn%05d", class, index/s.Classes+1),
		Class:     fmt.Sprint("class", class),
		Cores:     16 + 8*(class%7),
		MemoryGiB: 64 + 8*class,
	}
}

// ShapeEdit is a change to a generated site.
type ShapeEdit string

// The edits. Each changes the first object of its kind.
const (
	NoEdit              ShapeEdit = ""
	LowerMemory         ShapeEdit = "memory"
	LowerWalltime       ShapeEdit = "walltime"
	LowerUserLimit      ShapeEdit = "user-limit"
	LowerDefaultLimit   ShapeEdit = "default-limit"
	ExtendReservation   ShapeEdit = "reservation"
	RemoveFeature       ShapeEdit = "feature"
	RemoveNodeFromClass ShapeEdit = "node"
)

// ListShapeEdits returns all edits but NoEdit.
func ListShapeEdits() []ShapeEdit {
	return []ShapeEdit{LowerMemory, LowerWalltime, LowerUserLimit, LowerDefaultLimit, ExtendReservation, RemoveFeature, RemoveNodeFromClass}
}

// GenerateFiles returns a valid policy of the shape, by file name: site.qp, which raises Maui's table sizes in maui_build, and
// any inventory files. Its users are user0000 and so on, and its groups, queues and classes group0, queue0 and class0 and so
// on. Every user may run a job of two nodes with 16 cores each for two hours in each queue of an even number. Unless edit is
// NoEdit, the site differs by that one change.
func (s Shape) GenerateFiles(edit ShapeEdit) map[string]string {
	w := &shapeWriter{Shape: s, edit: edit, random: rand.New(rand.NewPCG(s.Seed, 1)), texts: map[string]*strings.Builder{}}
	w.writeLine("cluster shape { server = head, admins = [root], default_queue = batch, maui_build { %s } }",
		"queues = 5000, nodes = 100000, features = 5000, users = 100000, reservations = 5000")
	if s.UsesInventory {
		w.writeLine(`inventory { nodes = "nodes.csv", users = "users.csv" }`)
	}
	w.writeNodes()
	w.writeQueues()
	w.writeCredentials()
	w.writeReservations()
	for i := range s.Variants {
		w.writeLine("variant variant%d { queue queue%d { max { walltime = %dh } } }", i, i%s.Queues, 3+i)
	}
	files := map[string]string{}
	for name, text := range w.texts {
		files[name] = text.String()
	}
	return files
}

// shapeWriter generates the files of a Shape. It draws the same random numbers for every edit, so that an edit changes
// nothing else.
type shapeWriter struct {
	Shape
	edit   ShapeEdit
	random *rand.Rand
	texts  map[string]*strings.Builder
}

// writeLine appends a formatted line to site.qp.
func (w *shapeWriter) writeLine(format string, args ...any) {
	w.writeLineTo("site.qp", format, args...)
}

// writeLineTo appends a formatted line to the generated file name.
func (w *shapeWriter) writeLineTo(name, format string, args ...any) {
	if w.texts[name] == nil {
		w.texts[name] = &strings.Builder{}
	}
	fmt.Fprintf(w.texts[name], format+"\n", args...)
}

// selectValue returns edited if edit is the change being generated and index, that of the object being written, is 0.
// Otherwise it returns usual.
func (w *shapeWriter) selectValue[T any](edit ShapeEdit, index int, edited, usual T) T {
	if w.edit == edit && index == 0 {
		return edited
	}
	return usual
}

func (w *shapeWriter) drawChoice(choices ...string) string {
	return choices[w.random.IntN(len(choices))]
}

// writeNodes generates a nodes block for each class or, with an inventory, a row of nodes.csv for each node.
func (w *shapeWriter) writeNodes() {
	if w.UsesInventory {
		w.writeLineTo("nodes.csv", "host,class,cores,memory,features")
	}
	for class := range w.Classes {
		node := w.GetNode(class)
		memory := w.selectValue(LowerMemory, class, node.MemoryGiB-4, node.MemoryGiB)
		nodeCount := w.Nodes / w.Classes
		nodeCount = w.selectValue(RemoveNodeFromClass, class, nodeCount-1, nodeCount)
		features := []string{"ib"}
		for feature := class % w.Features; feature < w.Features; feature += w.Classes {
			features = append(features, fmt.Sprint("feature", feature))
		}
		features = w.selectValue(RemoveFeature, class, features[1:], features)
		if !w.UsesInventory {
			w.writeLine(`nodes %s { hosts = "c%dn[00001-%05d]", cores = %d, memory = %dGiB, features = [%s] }`,
				node.Class, class, nodeCount, node.Cores, memory, strings.Join(features, ", "))
			continue
		}
		for i := range nodeCount {
			w.writeLineTo("nodes.csv", "%s,%s,%d,%dGiB,%s", w.GetNode(i*w.Classes+class).Name, node.Class, node.Cores, memory, strings.Join(features, " "))
		}
	}
}

// writeQueues generates the route batch, the queue templates, and the queues with random limits.
func (w *shapeWriter) writeQueues() {
	w.writeLine("route batch { to = [queue0] }")
	for i := range w.Templates {
		w.writeLine("template template%d { limit_per_user { jobs = %d }, default { walltime = 1h } }", i, 10+w.random.IntN(100))
	}
	for i := range w.Queues {
		parent := ""
		if w.Templates > 0 {
			parent = fmt.Sprint(" extends template", w.random.IntN(w.Templates))
		}
		walltime := w.drawChoice("4h", "12h", "1d", "3d", "7d")
		if i == 0 {
			walltime = w.selectValue(LowerWalltime, i, "1d", "2d")
		}
		keys := fmt.Sprintf("max { walltime = %s%s }", walltime, w.drawChoice("", ", nodes = 2", ", nodes = 4"))
		if i > 0 && w.random.IntN(4) > 0 {
			keys += fmt.Sprintf(", runs_on = [class%d]", i%w.Classes)
		}
		if i%2 == 1 && w.random.IntN(2) == 0 {
			keys += fmt.Sprintf(", allow { groups = [group%d] }", w.random.IntN(w.Groups))
		}
		w.writeLine("queue queue%d%s { %s }", i, parent, keys)
	}
}

// writeCredentials generates the shape's user, group and account blocks, with random limits and priorities, and a
// fairshare block. With an inventory, the users go to users.csv.
func (w *shapeWriter) writeCredentials() {
	w.writeLine("fairshare { window = 1d, windows = 7, decay = 0.8 }")
	w.writeLine("group default { limit { cores = %d } }", w.selectValue(LowerDefaultLimit, 0, 256, 2048))
	if w.UsesInventory {
		w.writeLineTo("users.csv", "user,priority,limit.jobs,limit.cores")
	}
	distinctLimits := 1 << w.random.IntN(9)
	for i := range w.Users {
		cores := 256 + 8*w.random.IntN(distinctLimits)
		cores = w.selectValue(LowerUserLimit, i, 64, cores)
		if w.UsesInventory {
			w.writeLineTo("users.csv", "user%04d,%d,%d,%d", i, i%10, 20+i%50, cores)
		} else {
			w.writeLine("user user%04d { priority = %d, limit { jobs = %d, cores = %d } }", i, i%10, 20+i%50, cores)
		}
	}
	for i := range w.Groups {
		w.writeLine("group group%d { priority = %d%s }", i, i%10, w.drawChoice("", "", ", limit { cores = 512 }", ", limit { cores = 1024 }"))
	}
	for i := range w.Accounts {
		w.writeLine("account account%d { limit { core_time = %dd } }", i, 1000*(1+w.random.IntN(8)))
	}
}

// writeReservations generates the standing reservations, each on a node of its own, and then the dated ones.
func (w *shapeWriter) writeReservations() {
	for i := range w.Reservations {
		hosts := w.GetNode(i).Name
		hosts = w.selectValue(ExtendReservation, i, hosts+","+w.GetNode(w.CountNodes()/2/w.Classes*w.Classes).Name, hosts)
		hours := fmt.Sprintf(", hours = %02d:00..%02d:00", 6+w.random.IntN(4), 16+w.random.IntN(4))
		schedule := w.drawChoice(", days = mon..fri"+hours, ", days = mon..fri"+hours, hours, "")
		owner := w.drawChoice(fmt.Sprintf("groups = [group%d]", i%w.Groups), fmt.Sprintf("users = [user%04d]", i%w.Users))
		w.writeLine(`reservation reservation%d { hosts = %q%s, allow { %s } }`, i, hosts, schedule, owner)
	}
	for i := range w.DatedReservations {
		day := fmt.Sprintf("2035-%02d-%02d", 1+i/28%12, 1+i%28)
		w.writeLine(`reservation outage%d { classes = [class%d], from = "%s 08:00", until = "%[3]s 18:00", allow { nobody = true } }`, i, i%w.Classes, day)
	}
}
