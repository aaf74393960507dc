package siterules

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/qpolicy/qpolicy/compile/export"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// field is a node of the exported model: a single value, an object's native settings, or a struct. The
// tree is plain data, so that a subprocess can receive it as JSON.
type field struct {
	Name     string               `json:",omitempty"` // the json tag in package export
	Value    *export.DynamicValue `json:",omitempty"`
	Settings *settingsField       `json:",omitempty"`
	Children []field              `json:",omitempty"`
}

// settingsField holds the native settings of one object.
type settingsField struct {
	Scopes    []string // the catalogue scopes that define the valid names
	Values    map[string]export.DynamicValue
	IsPartial bool
}

// newStructField converts a struct of package export. Embedded structs are flattened, and slices omitted.
func newStructField(value reflect.Value) field {
	var parent field
	for info, childValue := range value.Fields() {
		if childValue.Kind() != reflect.Struct {
			continue
		}
		var child field
		switch typed := childValue.Interface().(type) {
		case export.Settings:
			child.Settings = &settingsField{Scopes: strings.Fields(info.Tag.Get("scope")), Values: typed.ToDynamic(), IsPartial: typed.IsPartial}
		case interface{ ToDynamic() export.DynamicValue }:
			child.Value = new(typed.ToDynamic())
		default:
			child = newStructField(childValue)
		}
		if info.Anonymous {
			parent.Children = append(parent.Children, child.Children...)
			continue
		}
		child.Name, _, _ = strings.Cut(info.Tag.Get("json"), ",")
		parent.Children = append(parent.Children, child)
	}
	return parent
}

// findChild returns the child called name, and whether f has one. For an object's native settings, every name in the catalogue
// is a child, even if it is unset.
func (f field) findChild(name string) (field, bool) {
	if f.Settings != nil {
		value, isSet := f.Settings.Values[name]
		value.IsUnknown = !isSet && f.Settings.IsPartial
		return field{Name: name, Value: &value}, f.Settings.isValidName(name)
	}
	for _, child := range f.Children {
		if child.Name == name {
			return child, true
		}
	}
	return field{}, false
}

// isValidName reports whether the catalogue has name, in the exact letter case. It may have the form
// NAME[INDEX] or ATTRIBUTE.RESOURCE.
func (s *settingsField) isValidName(name string) bool {
	name, _, _ = strings.Cut(name, "[")
	attribute, resource, hasResource := strings.Cut(name, ".")
	for _, scope := range s.Scopes {
		isDefined := func(candidate string) bool {
			entry := schema.Lookup(schema.Scope(scope), candidate)
			return entry != nil && entry.Name == candidate
		}
		if isDefined(name) || hasResource && isDefined(attribute) && schema.Lookup(schema.Resource, resource) != nil {
			return true
		}
	}
	return false
}

// listChildNames returns the names of f's children, for suggestions. For native settings those are the catalogue's names, with
// each resource appended to those that start with resources_.
func (f field) listChildNames() []string {
	var names []string
	for _, child := range f.Children {
		names = append(names, child.Name)
	}
	if f.Settings == nil {
		return names
	}
	for _, scope := range f.Settings.Scopes {
		for _, name := range schema.ListNames(schema.Scope(scope)) {
			names = append(names, name)
			if strings.HasPrefix(name, "resources_") {
				for _, resource := range schema.ListNames(schema.Resource) {
					names = append(names, name+"."+resource)
				}
			}
		}
	}
	return names
}

// listDescendantNames returns the names of all fields below f, except those of native settings.
func (f field) listDescendantNames() []string {
	var names []string
	for _, child := range f.Children {
		names = append(names, child.Name)
		names = append(names, child.listDescendantNames()...)
	}
	return names
}

// toPlainValue returns f in the Go types that CUE can encode.
func (f field) toPlainValue() any {
	if f.Value != nil {
		return f.Value.Value()
	}
	values := map[string]any{}
	if f.Settings != nil {
		for name, value := range f.Settings.Values {
			values[name] = value.Value()
		}
	}
	for _, child := range f.Children {
		values[child.Name] = child.toPlainValue()
	}
	return values
}

// subject is a kind of object that rules can constrain, with the site's objects of that kind.
type subject struct {
	Name       string   // the top-level field in a rule file
	ZeroObject field    // for checking a rule's field names, even if there are no Objects
	Objects    []object // nil unless isUsed

	isUsed bool // some rule may be about the subject
}

// object is one queue, node class, node, reservation or credential, or the cluster.
type object struct {
	Label  string // for messages, such as `queue "batch"`
	Fields field
}

// newSubject returns a subject without objects, whose valid fields are those of T, a struct of package export.
// mayDeclare reports whether the rule files may have a top-level name.
func newSubject[T any](name string, mayDeclare func(name string) bool) *subject {
	return &subject{Name: name, ZeroObject: newStructField(reflect.Zero(reflect.TypeFor[T]())), isUsed: mayDeclare(name)}
}

// addObject appends model, a struct of package export, to s.Objects, if the subject is used. kind and name make its label in messages; name is empty
// for the cluster.
func (s *subject) addObject(kind, name string, model any) {
	if !s.isUsed {
		return
	}
	label := kind
	if name != "" {
		label = fmt.Sprintf("%s %q", kind, name)
	}
	s.Objects = append(s.Objects, object{Label: label, Fields: newStructField(reflect.ValueOf(model))})
}

// listSubjects returns each kind of object that a site rule can be about, with the objects of site. It omits the
// objects of a kind that no rule in files can be about, since a site has thousands.
func listSubjects(site *export.Site, files []*diag.File) []*subject {
	mayDeclare := findTopLevelNames(files)
	queues := newSubject[export.Queue]("queue", mayDeclare)
	routes := newSubject[export.Queue]("route", mayDeclare)
	for _, queue := range site.Queues {
		if queue.Type.Value == "route" {
			routes.addObject("route", queue.Name.Value, queue)
		} else {
			queues.addObject("queue", queue.Name.Value, queue)
		}
	}
	nodeClasses := newSubject[export.NodeClass]("node_class", mayDeclare)
	for _, class := range site.NodeClasses {
		nodeClasses.addObject("node class", class.Name.Value, class)
	}
	nodes := newSubject[export.Node]("node", mayDeclare)
	for _, node := range site.Nodes {
		nodes.addObject("node", node.Name.Value, node)
	}
	reservations := newSubject[export.Reservation]("reservation", mayDeclare)
	for _, reservation := range site.Reservations {
		reservations.addObject("reservation", reservation.Name.Value, reservation)
	}
	credentials := newSubject[export.Credential]("credential", mayDeclare)
	for _, credential := range site.Credentials {
		credentials.addObject(credential.Kind.Value, credential.Name.Value, credential)
	}
	cluster := newSubject[export.Cluster]("cluster", mayDeclare)
	cluster.addObject("the cluster", "", site.Cluster)
	return []*subject{queues, routes, nodeClasses, nodes, reservations, credentials, cluster}
}
