package slurmcompare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/engine/compare/behavior"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/secret"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/hostlist"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// difference is one setting or object that differs between the sites.
type difference struct {
	objectID
	text    string        // such as "MaxTime: 2-00:00:00 -> 1-00:00:00" or "is added"
	sources [2]diag.Range // by side; invalid where the site lacks it
	// declaration is the object's own range, on the new site if that has the object.
	declaration diag.Range
	impact      impact
	isExistence bool // the object is added or removed

	redactedText string   // text with its secrets withheld; "" unless text has values
	nodeNames    []string // for nodeObject: equal differences of several nodes are one
	isAttributed bool     // some change lists it as responsible
}

// toEdit converts the difference to an edit of the result. Acknowledgement keys hash its subjects, so those must not
// change.
func (d *difference) toEdit() behavior.Edit {
	prependObject := func(text string) string {
		return strings.Join(strings.Fields(fmt.Sprint(d.kind, " ", d.name, " ", text)), " ")
	}
	return behavior.Edit{
		Range:           d.sources[newSide].Or(d.declaration).Or(d.sources[oldSide]),
		Message:         diag.TruncateList(prependObject(cmp.Or(d.redactedText, d.text)), maxEditLength),
		Topic:           behavior.SettingDifference,
		Subject:         "slurm " + prependObject(d.text),
		RedactedSubject: "slurm " + prependObject(cmp.Or(d.redactedText, d.text)),
	}
}

// maxEditLength is the length in bytes above which the message of an edit is truncated.
const maxEditLength = 400

// listDifferences returns every setting and object in which the models of two clusters differ. It ignores the notation of
// values, and a setting that only states its default. An added or removed object is one difference, plus one for each of its
// settings that the proof does not cover.
func listDifferences(clusters [2]*slurm.Cluster) []*difference {
	differences := listNodeDifferences(clusters)
	oldObjects := listObjects(clusters[oldSide])
	unmatched := make(map[objectID]*object, len(oldObjects))
	for _, oldObject := range oldObjects {
		unmatched[oldObject.objectID] = oldObject
	}
	for _, newObject := range listObjects(clusters[newSide]) {
		differences = append(differences, compareObjects(unmatched[newObject.objectID], newObject)...)
		delete(unmatched, newObject.objectID)
	}
	for _, oldObject := range oldObjects {
		if unmatched[oldObject.objectID] != nil {
			differences = append(differences, compareObjects(oldObject, nil)...)
		}
	}
	return differences
}

// compareObjects returns the differences of two versions of an object, of which one may be nil. The settings of an
// added or removed object are differences of their own only if the proof does not cover them.
func compareObjects(oldObject, newObject *object) (differences []*difference) {
	present := cmp.Or(newObject, oldObject)
	isInBoth := oldObject != nil && newObject != nil
	switch {
	case oldObject == nil:
		differences = []*difference{{objectID: present.objectID, text: "is added", isExistence: true, sources: [2]diag.Range{newSide: present.source}, impact: present.impact}}
	case newObject == nil:
		differences = []*difference{{objectID: present.objectID, text: "is removed", isExistence: true, sources: [2]diag.Range{oldSide: present.source}, impact: present.impact}}
	}
	objects := [2]*object{cmp.Or(oldObject, &object{}), cmp.Or(newObject, &object{})}
	for _, side := range []int{newSide, oldSide} {
		for _, own := range objects[side].properties {
			other := objects[1-side].findProperty(own.name)
			if other == nil && own.isDefault || other != nil && (side == oldSide || other.value == own.value) || !isInBoth && !own.impact.has(isUncovered) {
				continue
			}
			d := &difference{objectID: present.objectID, declaration: present.source, impact: own.impact}
			values := [2]string{"unset", "unset"}
			redactedValues := values
			values[side] = own.value
			redactedValues[side] = secret.RedactValue(own.name, own.value)
			d.sources[side] = own.source
			if other != nil {
				values[1-side] = other.value
				redactedValues[1-side] = secret.RedactValue(own.name, other.value)
				d.sources[1-side] = other.source
			}
			d.text = fmt.Sprintf("%s: %s -> %s", own.name, values[oldSide], values[newSide])
			d.redactedText = own.name + ": " + secret.FormatChange(redactedValues[oldSide], redactedValues[newSide])
			differences = append(differences, d)
		}
	}
	return differences
}

// listNodeDifferences returns the differences in the nodes' settings, with equal ones of several nodes merged, and one
// more if the nodes are declared in another order.
func listNodeDifferences(clusters [2]*slurm.Cluster) []*difference {
	var names [2][]string
	var objectsByName [2]map[string]*object
	for side, cluster := range clusters {
		objectsByName[side] = map[string]*object{}
		for _, record := range cluster.Nodes {
			shared := newNodeObject(record)
			for _, name := range record.Names {
				objectsByName[side][name] = shared
			}
			names[side] = append(names[side], record.Names...)
		}
	}
	var differencesByText policy.OrderedMap[difference]
	differencesByPair := map[[2]*object][]*difference{}
	for _, name := range policy.Deduplicate(slices.Concat(names[newSide], names[oldSide])) {
		pair := [2]*object{objectsByName[oldSide][name], objectsByName[newSide][name]}
		differences, isCached := differencesByPair[pair]
		if !isCached {
			differences = compareObjects(pair[oldSide], pair[newSide])
			differencesByPair[pair] = differences
		}
		for _, d := range differences {
			if differencesByText.Get(d.text) == nil {
				differencesByText.Put(d.text, d)
			}
			merged := differencesByText.Get(d.text)
			merged.nodeNames = append(merged.nodeNames, name)
		}
	}
	differences := differencesByText.All()
	for _, d := range differences {
		d.name = hostlist.Compress(d.nodeNames)
	}
	for side := range names {
		names[side] = slices.DeleteFunc(names[side], func(name string) bool { return objectsByName[1-side][name] == nil })
	}
	if !slices.Equal(names[oldSide], names[newSide]) {
		differences = append(differences, &difference{text: "nodes are declared in a different order", impact: affectsOrder})
	}
	return differences
}

func newNodeObject(record *slurm.NodeRecord) *object {
	return newObject(objectID{kind: nodeObject}, record.Range, schema.SlurmNode, record.Settings)
}
