package filtercache

import (
	"encoding/json"
	"fmt"

	"github.com/qpolicy/qpolicy/policy"
)

// The values of storedSetting.Type.
const (
	typeInt             = "Int"
	typeFloat           = "Float"
	typeBool            = "Bool"
	typeText            = "Text"
	typeList            = "List"
	typeDuration        = "Duration" // in seconds
	typeSize            = "Size"
	typeLimit           = "Limit"
	typeFairshareTarget = "Share"
	typeAllowList       = "Grant"
	typeACL             = "ACL"
	typeFormula         = "Formula"
)

// storedSize is Count << Shift bytes.
type storedSize struct {
	Count uint64 `json:"Count"`
	Shift uint8  `json:"Unit"`
}

type storedLimit struct {
	Soft int64 `json:"Soft"`
	Hard int64 `json:"Hard"`
}

type storedFairshareTarget struct {
	Amount float64 `json:"Amount"`
	Suffix string  `json:"Kind"` // as in FSTARGET
}

type storedAllowList struct {
	Names  []string `json:"Names"`
	Suffix string   `json:"Mode"` // as in QLIST and PLIST
}

type storedACLEntry struct {
	Name           string `json:"Name"`
	Bound          int64  `json:"Bound"`
	Deny           bool   `json:"Deny"`
	Required       bool   `json:"Required"`
	AffinitySuffix string `json:"Affinity"` // as in SRCFG
}

type storedTerm struct {
	Weight   float64 `json:"Weight"`
	Variable string  `json:"Of"`
}

// encodeSetting returns the stored form of setting, without its source range. It fails for a type of value that a digest cannot
// store.
func encodeSetting(setting policy.Setting) (storedSetting, error) {
	typeName, value := encodeValue(setting.Value)
	if typeName == "" {
		return storedSetting{}, fmt.Errorf("%s: a digest cannot store a value of type %T", setting.Name, setting.Value)
	}
	raw, err := json.Marshal(value)
	return storedSetting{Name: setting.Name, Type: typeName, Value: raw}, err
}

// encodeValue returns the stored type name and the stored form of value, or "" for an unknown type.
func encodeValue(value policy.Value) (typeName string, stored any) {
	switch value := value.(type) {
	case policy.Int:
		return typeInt, int64(value)
	case policy.Float:
		return typeFloat, float64(value)
	case policy.Bool:
		return typeBool, bool(value)
	case policy.Text:
		return typeText, string(value)
	case policy.List:
		return typeList, []string(value)
	case policy.Duration:
		return typeDuration, int64(value)
	case policy.Size:
		return typeSize, encodeSize(value)
	case policy.Limit:
		return typeLimit, storedLimit{Soft: value.Soft, Hard: value.Hard}
	case policy.FairshareTarget:
		return typeFairshareTarget, storedFairshareTarget{Amount: value.Amount, Suffix: string(value.Kind)}
	case policy.AllowList:
		return typeAllowList, storedAllowList{Names: value.Names, Suffix: string(value.Mode)}
	case policy.ACL:
		return typeACL, mapSlice(value, encodeACLEntry)
	case policy.Formula:
		return typeFormula, mapSlice(value, func(term policy.Term) storedTerm {
			return storedTerm{Weight: term.Weight, Variable: term.Variable}
		})
	}
	return "", nil
}

// decodeValue is the inverse of encodeValue.
func decodeValue(typeName string, raw json.RawMessage) (policy.Value, error) {
	switch typeName {
	case typeInt:
		stored, err := unmarshal[int64](raw)
		return policy.Int(stored), err
	case typeFloat:
		stored, err := unmarshal[float64](raw)
		return policy.Float(stored), err
	case typeBool:
		stored, err := unmarshal[bool](raw)
		return policy.Bool(stored), err
	case typeText:
		stored, err := unmarshal[string](raw)
		return policy.Text(stored), err
	case typeList:
		stored, err := unmarshal[[]string](raw)
		return policy.List(stored), err
	case typeDuration:
		stored, err := unmarshal[int64](raw)
		return policy.Duration(stored), err
	case typeSize:
		stored, err := unmarshal[storedSize](raw)
		if err != nil {
			return nil, err
		}
		return decodeSize(stored)
	case typeLimit:
		stored, err := unmarshal[storedLimit](raw)
		return policy.Limit{Soft: stored.Soft, Hard: stored.Hard}, err
	case typeFairshareTarget:
		stored, err := unmarshal[storedFairshareTarget](raw)
		return policy.FairshareTarget{Amount: stored.Amount, Kind: policy.FairshareTargetKind(stored.Suffix)}, err
	case typeAllowList:
		stored, err := unmarshal[storedAllowList](raw)
		return policy.AllowList{Names: stored.Names, Mode: policy.AllowListMode(stored.Suffix)}, err
	case typeACL:
		stored, err := unmarshal[[]storedACLEntry](raw)
		return policy.ACL(mapSlice(stored, decodeACLEntry)), err
	case typeFormula:
		stored, err := unmarshal[[]storedTerm](raw)
		return policy.Formula(mapSlice(stored, func(term storedTerm) policy.Term {
			return policy.Term{Weight: term.Weight, Variable: term.Variable}
		})), err
	}
	return nil, fmt.Errorf("unknown type %q", typeName)
}

func encodeSize(size policy.Size) storedSize {
	return storedSize{Count: size.Count, Shift: uint8(size.Unit)}
}

// decodeSize returns the size, or an error unless its unit is one from bytes to PiB.
func decodeSize(stored storedSize) (policy.Size, error) {
	unit := policy.Unit(stored.Shift)
	if unit > policy.PiB || unit%policy.KiB != 0 {
		return policy.Size{}, fmt.Errorf("invalid size unit %d", stored.Shift)
	}
	return policy.Size{Count: stored.Count, Unit: unit}, nil
}

func encodeACLEntry(entry policy.ACLEntry) storedACLEntry {
	return storedACLEntry{
		Name:           entry.Name,
		Bound:          entry.Bound,
		Deny:           entry.Deny,
		Required:       entry.Required,
		AffinitySuffix: string(entry.Affinity),
	}
}

func decodeACLEntry(stored storedACLEntry) policy.ACLEntry {
	return policy.ACLEntry{
		Name:     stored.Name,
		Bound:    stored.Bound,
		Deny:     stored.Deny,
		Required: stored.Required,
		Affinity: policy.Affinity(stored.AffinitySuffix),
	}
}

func unmarshal[T any](raw json.RawMessage) (T, error) {
	var value T
	err := json.Unmarshal(raw, &value)
	return value, err
}

// mapSlice converts each item. A nil slice stays nil, because JSON stores it as null.
func mapSlice[From, To any](items []From, convert func(From) To) []To {
	if items == nil {
		return nil
	}
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
