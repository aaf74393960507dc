package slurm

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/policy"
)

// Field is one value of a database record, under the name that sacctmgr prints.
type Field struct {
	Name string
	// Value points into the record. It is a *Count, a *TRES, or a *policy.Optional of string, []string or float64.
	Value any
}

// fieldTable has the typed values of a kind of database record.
type fieldTable[Record any] []struct {
	name string
	get  func(*Record) any // returns Field.Value
}

// appendFields appends each field of record to fields.
func (table fieldTable[Record]) appendFields(fields []Field, record *Record) []Field {
	for _, entry := range table {
		fields = append(fields, Field{Name: entry.name, Value: entry.get(record)})
	}
	return fields
}

// findValue returns the Field.Value of record with the given name, or nil.
func (table fieldTable[Record]) findValue(record *Record, name string) any {
	for _, entry := range table {
		if entry.name == name {
			return entry.get(record)
		}
	}
	return nil
}

var sharedFields = fieldTable[SharedLimits]{
	{name: "GrpJobs", get: func(l *SharedLimits) any { return &l.GrpJobs }},
	{name: "GrpJobsAccrue", get: func(l *SharedLimits) any { return &l.GrpJobsAccrue }},
	{name: "GrpSubmitJobs", get: func(l *SharedLimits) any { return &l.GrpSubmitJobs }},
	{name: "GrpWall", get: func(l *SharedLimits) any { return &l.GrpWall }},
	{name: "GrpTRES", get: func(l *SharedLimits) any { return &l.GrpTRES }},
	{name: "GrpTRESMins", get: func(l *SharedLimits) any { return &l.GrpTRESMins }},
	{name: "GrpTRESRunMins", get: func(l *SharedLimits) any { return &l.GrpTRESRunMins }},
	{name: "MaxWallDurationPerJob", get: func(l *SharedLimits) any { return &l.MaxWallPerJob }},
	{name: "MaxTRESPerJob", get: func(l *SharedLimits) any { return &l.MaxTRESPerJob }},
	{name: "MaxTRESPerNode", get: func(l *SharedLimits) any { return &l.MaxTRESPerNode }},
	{name: "MaxTRESMinsPerJob", get: func(l *SharedLimits) any { return &l.MaxTRESMinsPerJob }},
	{name: "MinPrioThresh", get: func(l *SharedLimits) any { return &l.MinPrioThreshold }},
}

var associationFields = fieldTable[Association]{
	{name: "Fairshare", get: func(a *Association) any { return &a.Fairshare }},
	{name: "Priority", get: func(a *Association) any { return &a.Priority }},
	{name: "QOS", get: func(a *Association) any { return &a.QOS }},
	{name: "DefaultQOS", get: func(a *Association) any { return &a.DefaultQOS }},
	{name: "MaxJobs", get: func(a *Association) any { return &a.MaxJobs }},
	{name: "MaxJobsAccrue", get: func(a *Association) any { return &a.MaxJobsAccrue }},
	{name: "MaxSubmitJobs", get: func(a *Association) any { return &a.MaxSubmitJobs }},
	{name: "MaxTRESRunMins", get: func(a *Association) any { return &a.MaxTRESRunMins }},
}

var qosFields = fieldTable[QOSRecord]{
	{name: "Flags", get: func(q *QOSRecord) any { return &q.Flags }},
	{name: "Priority", get: func(q *QOSRecord) any { return &q.Priority }},
	{name: "Preempt", get: func(q *QOSRecord) any { return &q.Preempt }},
	{name: "PreemptMode", get: func(q *QOSRecord) any { return &q.PreemptMode }},
	{name: "UsageFactor", get: func(q *QOSRecord) any { return &q.UsageFactor }},
	{name: "LimitFactor", get: func(q *QOSRecord) any { return &q.LimitFactor }},
	{name: "MaxJobsPerUser", get: func(q *QOSRecord) any { return &q.MaxJobsPerUser }},
	{name: "MaxJobsAccruePerUser", get: func(q *QOSRecord) any { return &q.MaxJobsAccruePerUser }},
	{name: "MaxSubmitJobsPerUser", get: func(q *QOSRecord) any { return &q.MaxSubmitJobsPerUser }},
	{name: "MaxJobsPerAccount", get: func(q *QOSRecord) any { return &q.MaxJobsPerAccount }},
	{name: "MaxJobsAccruePerAccount", get: func(q *QOSRecord) any { return &q.MaxJobsAccruePerAccount }},
	{name: "MaxSubmitJobsPerAccount", get: func(q *QOSRecord) any { return &q.MaxSubmitJobsPerAccount }},
	{name: "MinTRESPerJob", get: func(q *QOSRecord) any { return &q.MinTRESPerJob }},
	{name: "MaxTRESPerUser", get: func(q *QOSRecord) any { return &q.MaxTRESPerUser }},
	{name: "MaxTRESPerAccount", get: func(q *QOSRecord) any { return &q.MaxTRESPerAccount }},
	{name: "MaxTRESRunMinsPerUser", get: func(q *QOSRecord) any { return &q.MaxTRESRunMinsPerUser }},
	{name: "MaxTRESRunMinsPerAccount", get: func(q *QOSRecord) any { return &q.MaxTRESRunMinsPerAccount }},
}

var userFields = fieldTable[UserRecord]{
	{name: "DefaultAccount", get: func(u *UserRecord) any { return &u.DefaultAccount }},
	{name: "DefaultWCKey", get: func(u *UserRecord) any { return &u.DefaultWCKey }},
	{name: "AdminLevel", get: func(u *UserRecord) any { return &u.AdminLevel }},
}

// ListFields returns the typed values of the association, set or not.
func (a *Association) ListFields() []Field {
	fields := make([]Field, 0, len(associationFields)+len(sharedFields))
	return sharedFields.appendFields(associationFields.appendFields(fields, a), &a.SharedLimits)
}

// FindFieldValue returns the Value of the item of ListFields with the given name, or nil. It does not allocate.
func (a *Association) FindFieldValue(name string) any {
	return cmp.Or(associationFields.findValue(a, name), sharedFields.findValue(&a.SharedLimits, name))
}

// ListFields returns the typed values of the QOS, set or not.
func (q *QOSRecord) ListFields() []Field {
	fields := make([]Field, 0, len(qosFields)+len(sharedFields))
	return sharedFields.appendFields(qosFields.appendFields(fields, q), &q.SharedLimits)
}

// FindFieldValue returns the Value of the item of ListFields with the given name, or nil. It does not allocate.
func (q *QOSRecord) FindFieldValue(name string) any {
	return cmp.Or(qosFields.findValue(q, name), sharedFields.findValue(&q.SharedLimits, name))
}

// ListFields returns the typed values of the user, set or not.
func (u *UserRecord) ListFields() []Field { return userFields.appendFields(nil, u) }

// FindFieldValue returns the Value of the item of ListFields with the given name, or nil. It does not allocate.
func (u *UserRecord) FindFieldValue(name string) any { return userFields.findValue(u, name) }

// ToSetting returns the field in the syntax of sacctmgr. The Value of the result is nil if the field is unset.
func (f Field) ToSetting() policy.Setting {
	switch value := f.Value.(type) {
	case *Count:
		return toSetting(f.Name, *value, policy.Text(strconv.FormatInt(value.Value, 10)))
	case *policy.Optional[float64]:
		return toSetting(f.Name, *value, policy.Text(strconv.FormatFloat(value.Value, 'f', -1, 64)))
	case *policy.Optional[string]:
		return toSetting(f.Name, *value, policy.Text(value.Value))
	case *policy.Optional[[]string]:
		return toSetting(f.Name, *value, policy.Text(strings.Join(value.Value, ",")))
	case *TRES:
		if len(*value) > 0 {
			return policy.Setting{Name: f.Name, Value: policy.Text(value.String()), Range: (*value)[0].Range}
		}
	}
	return policy.Setting{Name: f.Name}
}

// toSetting returns the setting name with text as its value, or without a value if field is unset.
func toSetting[T any](name string, field policy.Optional[T], text policy.Text) policy.Setting {
	if !field.IsSet {
		return policy.Setting{Name: name}
	}
	return policy.Setting{Name: name, Value: text, Range: field.Range}
}

// listSetFields returns the fields that are set, in the syntax of sacctmgr.
func listSetFields(fields []Field) (settings policy.Settings) {
	for _, field := range fields {
		if setting := field.ToSetting(); setting.Value != nil {
			settings = append(settings, setting)
		}
	}
	return settings
}

// ListSettings returns every value that the QOS sets, in the syntax of sacctmgr.
func (q *QOSRecord) ListSettings() policy.Settings {
	return slices.Concat(q.OtherSettings, listSetFields(q.ListFields()))
}

// ListSettings returns every value that the user sets, in the syntax of sacctmgr.
func (u *UserRecord) ListSettings() policy.Settings {
	return slices.Concat(listSetFields(u.ListFields()), u.OtherSettings)
}

// ListSettings returns every value that the association sets, in the syntax of sacctmgr.
func (a *Association) ListSettings() policy.Settings {
	settings := slices.Concat(a.OtherSettings, listSetFields(a.ListFields()))
	if a.UsesParentFairshare {
		settings.Set(policy.Setting{Name: "Fairshare", Value: policy.Text("parent"), Range: a.Range})
	}
	return settings
}

// String returns the list in the syntax of sacctmgr: "cpu=4,mem=1024".
func (list TRES) String() string {
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = item.Name + "=" + strconv.FormatInt(item.Count, 10)
	}
	return strings.Join(items, ",")
}

// Set adds the item with the given name, or replaces it. It does nothing if count is unset.
func (list *TRES) Set(name string, count Count) {
	if count.IsSet {
		*list = slices.DeleteFunc(slices.Clone(*list), func(item TRESCount) bool { return item.Name == name })
		*list = append(*list, TRESCount{Name: name, Count: count.Value, Range: count.Range})
	}
}
