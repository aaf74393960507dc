// Package migrationlog records, for each setting of a policy, whether Slurm carries it over, approximates it or
// loses it.
package migrationlog

import (
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/typecheck"
	"github.com/qpolicy/qpolicy/lang"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// Status says how well a setting carries over to Slurm.
type Status int

// The statuses, from best to worst.
const (
	unhandled    Status = iota
	Carried             // jobs are treated as before
	Approximated        // jobs are treated differently, as the entry says
	Lost
)

// String returns the status as MIGRATION.md names it, or "" for an entry that no step has marked.
func (s Status) String() string {
	return [...]string{"", "carried over", "approximated", "lost"}[s]
}

// Entry is one setting of the policy, with its migration status.
type Entry struct {
	Subject       string // "queue long", "allocation"; "" for the raw blocks at the top of a file
	Key, Value    string // "max.walltime", "torque.keep_completed"; an empty key is the declaration itself
	Range         diag.Range
	Status        Status
	SlurmSettings []string // the Slurm settings that it becomes
	Notes         []string // how behaviour differs, or why it is lost

	isLostRestriction bool // without it, Slurm admits jobs that the policy denies
	scope             schema.Scope
	native            *policy.Setting // of a raw block
}

// Log has an entry for every setting of a policy. An entry that no lowering step marks is lost.
type Log struct {
	Entries    []*Entry
	bySubject  map[string]*subjectIndex
	isRecorded map[mark]bool
	origins    map[[2]string]diag.Range // by subject and Slurm setting
}

// subjectIndex has the entries of one declaration. A declaration has few distinct keys, so they are searched in order.
type subjectIndex struct {
	keys    []string
	entries [][]*Entry // for each of keys
}

// mark identifies a call of RecordStatus.
type mark struct {
	first           *Entry
	status          Status
	slurmName, note string
}

// New returns a log with an unmarked entry for each setting of intent outside its tests. A mom block gets one entry,
// and a whole line in a top-level slurm block is marked as carried over.
func New(intent *policy.Intent) *Log {
	l := &Log{bySubject: map[string]*subjectIndex{}, isRecorded: map[mark]bool{}, origins: map[[2]string]diag.Range{}}
	nodes := typecheck.UnparseIntent(intent)
	isLoggedMOMRange := map[diag.Range]bool{}
	for _, node := range nodes {
		if node.Key == "mom" {
			claimMOMRanges(node, isLoggedMOMRange)
		}
	}
	for _, node := range nodes {
		switch {
		case node.Key == "test":
		case node.Scope != "":
			l.addEntries("", "", node)
		case node.Key == "slurm": // a whole line, which is written as it is
			line := node.Items[0]
			l.addEntry(&Entry{Key: "slurm." + line.Key, Value: line.Name, Range: line.Ranges[0], Status: Carried})
		case len(node.Items) == 1 && node.Key == "maui": // a whole statement, such as RMCFG
			statement := node.Items[0]
			block := &typecheck.OutputNode{Key: "maui", Scope: statement.Scope, Settings: statement.Settings}
			l.addEntries(strings.TrimSpace(statement.Key+" "+statement.Name), "", block)
		default:
			subject := strings.TrimSpace(node.Key + " " + node.Name)
			if node.Key == "cluster" {
				subject = node.Key
			}
			if node.Name != "" && len(node.Items) == 0 && node.Key != "cluster" {
				l.addEntry(&Entry{Subject: subject, Range: node.Ranges[0]})
			}
			for _, item := range node.Items {
				if item.Key != "mom" {
					l.addEntries(subject, "", item)
				} else if location := claimMOMRanges(item, isLoggedMOMRange); location.IsValid() {
					l.addEntry(&Entry{Subject: subject, Key: item.Key, Range: location})
				}
			}
		}
	}
	return l
}

// claimMOMRanges adds the ranges of the keys of a mom block to isLogged. It returns the first that was not there, or
// the zero range if the block only inherits: a class or a host repeats every key that it inherits.
func claimMOMRanges(node *typecheck.OutputNode, isLogged map[diag.Range]bool) diag.Range {
	var location diag.Range
	if len(node.Terms) > 0 && !isLogged[node.Ranges[0]] {
		location = node.Ranges[0]
		isLogged[location] = true
	}
	for _, item := range node.Items {
		location = location.Or(claimMOMRanges(item, isLogged))
	}
	return location
}

// addEntries adds an entry for node and for each setting below it. prefix is the key path of its parent.
func (l *Log) addEntries(subject, prefix string, node *typecheck.OutputNode) {
	key := prefix + node.Key
	for _, item := range node.Items {
		l.addEntries(subject, key+".", item)
	}
	for _, s := range node.Settings {
		value := "none"
		if s.Value != nil {
			value = s.Value.String()
		}
		l.addEntry(&Entry{Subject: subject, Key: key + "." + s.Name, Value: value, Range: s.Range, scope: node.Scope, native: &s.Setting})
	}
	if len(node.Terms) > 0 {
		entry := &Entry{Subject: subject, Key: key, Value: strings.Join(node.Terms, ", ")}
		if len(node.Ranges) > 0 {
			entry.Range = node.Ranges[0]
		}
		l.addEntry(entry)
	}
}

// addEntry appends entry to l.Entries, and indexes it by its subject and key.
func (l *Log) addEntry(entry *Entry) {
	l.Entries = append(l.Entries, entry)
	index := l.bySubject[entry.Subject]
	if index == nil {
		index = &subjectIndex{}
		l.bySubject[entry.Subject] = index
	}
	if i := slices.Index(index.keys, entry.Key); i >= 0 {
		index.entries[i] = append(index.entries[i], entry)
		return
	}
	index.keys = append(index.keys, entry.Key)
	index.entries = append(index.entries, []*Entry{entry})
}

// Subject records the statuses of one declaration's settings. A key is written as in the policy language, with
// dots between blocks: "max.walltime", "maui.MAXJOB". A key that the policy does not state is ignored. If a key is
// marked several times, the worst status applies, and all the notes are kept.
type Subject struct {
	log    *Log
	index  *subjectIndex // nil if the declaration has no entry
	prefix string        // of the keys, for a nested block
	Name   string
}

// GetSubject returns the Subject of a declaration, such as ("queue", "long") or ("allocation", ""), whether or not the
// policy has it. ("", "") stands for the top-level raw blocks.
func (l *Log) GetSubject(kind, name string) Subject {
	if name == "" {
		return l.GetSubjectByLabel(kind)
	}
	return l.GetSubjectByLabel(kind + " " + lang.FormatAtom(name))
}

// GetSubjectByLabel returns the Subject for the entries whose Subject field is label, such as "queue long".
func (l *Log) GetSubjectByLabel(label string) Subject {
	return Subject{log: l, index: l.bySubject[label], Name: label}
}

var credentialKeywords = map[schema.Scope]string{
	schema.UserCfg: "user", schema.GroupCfg: "group", schema.AccountCfg: "account", schema.QOSCfg: "qos", schema.ClassCfg: "queue",
}

// GetCredentialSubject returns the Subject of the policy declaration that corresponds to a maui.cfg section, such as
// "user ann" for USERCFG[ann], and "user default" for SYSCFG.
func (l *Log) GetCredentialSubject(scope schema.Scope, name string) Subject {
	switch {
	case scope == schema.SysCfg: // lowering moves the default user's QOS and partitions to SYSCFG
		return l.GetSubjectByLabel("user default")
	case name == policy.Default && scope != schema.QOSCfg:
		return l.GetSubjectByLabel(credentialKeywords[scope] + " default")
	}
	return l.GetSubject(credentialKeywords[scope], name)
}

// GetNested returns a Subject whose keys are those inside the nested blocks named key: its "queue" is "member.queue" if
// key is "member".
func (s Subject) GetNested(key string) Subject {
	s.prefix += key + "."
	return s
}

// listEntries returns the entries of key. There are several only if the declaration repeats a block, such as member.
func (s Subject) listEntries(key string) []*Entry {
	if s.index == nil {
		return nil
	}
	if i := slices.Index(s.index.keys, s.prefix+key); i >= 0 {
		return s.index.entries[i]
	}
	return nil
}

// FindOrigin returns the range of the first key that was recorded as becoming the Slurm setting slurmName, or the
// zero range.
func (s Subject) FindOrigin(slurmName string) diag.Range {
	return s.log.origins[[2]string{s.Name, slurmName}]
}

// HasKey reports whether the declaration states key.
func (s Subject) HasKey(key string) bool { return len(s.listEntries(key)) > 0 }

// ResolveKey returns the key that is in force: raw, a native key such as "torque.np", if the declaration states it, and
// otherwise keyword, its equivalent in the policy language. In the first case it marks keyword as replaced.
func (s Subject) ResolveKey(keyword, raw string) string {
	if !s.HasKey(raw) {
		return keyword
	}
	s.MarkReplaced(keyword)
	return raw
}

// MarkReplaced records that key has no effect, because a raw block sets the native setting that it stands for.
func (s Subject) MarkReplaced(key string) {
	s.RecordStatus(key, Carried, "", "A native setting of the policy takes its place.")
}

// MarkRenamed marks the declaration itself as approximated, because Slurm knows it as name. It adds an entry at sourceRange if
// the declaration has none for the empty key.
func (s Subject) MarkRenamed(sourceRange diag.Range, name string) {
	if !s.HasKey("") {
		s.log.addEntry(&Entry{Subject: s.Name, Range: sourceRange})
		s = s.log.GetSubjectByLabel(s.Name)
	}
	s.MarkApproximated("", name, "Slurm cannot hold the name, or has it for something else. Jobs must ask for the new one.")
}

// MarkCarried records that the Slurm setting slurmName has the same effect as key.
func (s Subject) MarkCarried(key, slurmName string) { s.RecordStatus(key, Carried, slurmName, "") }

// MarkApproximated records that slurmName has a similar effect, with a note on the difference.
func (s Subject) MarkApproximated(key, slurmName, note string) {
	s.RecordStatus(key, Approximated, slurmName, note)
}

// MarkLost records that Slurm has no equivalent of key. note says why.
func (s Subject) MarkLost(key, note string) { s.RecordStatus(key, Lost, "", note) }

// MarkLostRestriction is MarkLost for a setting that denies jobs access. Finalize returns an error for each.
func (s Subject) MarkLostRestriction(key, note string) {
	s.MarkLost(key, note)
	for _, entry := range s.listEntries(key) {
		entry.isLostRestriction = true
	}
}

// RecordStatus sets the status of key to status, unless it is worse already, and adds slurmName and note to its entries
// unless they are empty. It does nothing if the declaration does not state key.
func (s Subject) RecordStatus(key string, status Status, slurmName, note string) {
	entries := s.listEntries(key)
	if len(entries) > 1 { // the member blocks of an account share their keys, and each marks them
		call := mark{first: entries[0], status: status, slurmName: slurmName, note: note}
		if s.log.isRecorded[call] {
			return
		}
		s.log.isRecorded[call] = true
	}
	for _, entry := range entries {
		origin := [2]string{s.Name, slurmName}
		s.log.origins[origin] = s.log.origins[origin].Or(entry.Range)
		entry.Status = max(entry.Status, status)
		entry.SlurmSettings = policy.AppendUnique(entry.SlurmSettings, slurmName)
		entry.Notes = policy.AppendUnique(entry.Notes, note)
	}
}

// IsUnhandled reports whether the declaration states key, and no step has marked it yet.
func (s Subject) IsUnhandled(key string) bool {
	return slices.ContainsFunc(s.listEntries(key), func(entry *Entry) bool { return entry.Status == unhandled })
}
