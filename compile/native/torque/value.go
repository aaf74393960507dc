package torque

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// ParseValue parses text as Torque parses a value of the catalogue entry. For a resource list such as
// resources_max, pass the entry of the resource. It fails if Torque refuses the value, or could not
// store it unchanged.
func ParseValue(entry *schema.Setting, text string) (policy.Value, error) {
	value, err := decodeValue(entry, text)
	if err == nil {
		err = cmp.Or(checkConstraints(entry, value), checkStorable(entry, text, value))
	}
	if err != nil {
		return nil, err
	}
	return value, nil
}

// decodeValue converts text to the type of the catalogue entry, as pbs_server does.
func decodeValue(entry *schema.Setting, text string) (policy.Value, error) {
	if text == "" {
		return nil, errors.New("the value is empty")
	}
	switch entry.Type {
	case schema.Integer:
		return parseInteger(text)
	case schema.Float:
		number, err := strconv.ParseFloat(text, 64)
		if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
			return nil, fmt.Errorf("%q is not a number", text)
		}
		return policy.Float(number), nil
	case schema.Boolean:
		return parseBoolean(text)
	case schema.Time:
		return parseDuration(text)
	case schema.Size:
		return parseSize(text)
	case schema.StringList:
		return decodeList(text), nil
	case schema.CPUFrequency:
		return parseFrequency(text)
	case schema.RequestList:
		return nil, fmt.Errorf("%s needs a key, as in %[1]s.lprocs", entry.Name)
	case schema.ResourceList:
		return nil, fmt.Errorf("%s needs a resource, as in %[1]s.walltime", entry.Name)
	}
	if entry.Name == setting.Queue.QueueType.Name {
		return ParseQueueType(text)
	}
	return policy.Text(text), nil
}

// checkStorable fails if pbs_server would not keep text as it is written, or could not read it back
// from the nodes file.
func checkStorable(entry *schema.Setting, text string, value policy.Value) error {
	items, isList := value.(policy.List)
	if _, isDuration := value.(policy.Duration); !isList && !isDuration { // a duration is never empty or long
		items = policy.List{value.String()}
	}
	acceptsLineBreaks := !isList && (entry.Scope == schema.Server || entry.Scope == schema.Queue)
	switch {
	case strings.Contains(text, "\x00"):
		return fmt.Errorf("%.40q contains a NUL byte, which Torque cannot store", text)
	case strings.Contains(text, "\n") && !acceptsLineBreaks:
		return fmt.Errorf("%.40q contains a line break, which %s cannot have", text, entry.Name)
	case isList && strings.Contains(listEscapeRemover.Replace(text), `\`):
		return fmt.Errorf(`%.40q cannot be an item of %s: pbs_server drops a single backslash`, text, entry.Name)
	}
	for _, item := range items {
		switch {
		case item == "":
			return errors.New("an item of the list is empty")
		case len(item) > qmgr.MaxValueLength:
			return fmt.Errorf("%.40q is longer than the %d bytes that qmgr accepts", item, qmgr.MaxValueLength)
		case entry.Scope == schema.Node && !IsRuntimeState(entry) && !isNodesFileValue(entry, item):
			return fmt.Errorf("%q is not valid in the nodes file, which accepts letters, digits and - . _", item)
		}
	}
	return nil
}

// checkConstraints returns an error if pbs_server refuses a decoded value of entry: a node's np or gpus below 1, a repeated
// item of an access list, a manager or operator without a host, or an invalid disallowed_types, default_gpu_mode or TTL.
func checkConstraints(entry *schema.Setting, value policy.Value) error {
	isNodeCount := entry.Scope == schema.Node && (entry.Name == setting.Node.NP.Name || entry.Name == setting.Node.Gpus.Name)
	if count, ok := value.(policy.Int); ok && count < 1 && isNodeCount {
		return fmt.Errorf("%s must be at least 1", entry.Name)
	}
	if text, isText := value.(policy.Text); isText {
		return checkTextSyntax(entry, string(text))
	}
	items, _ := value.(policy.List)
	needsHost := entry.Name == setting.Server.Managers.Name || entry.Name == setting.Server.Operators.Name
	seen := map[string]bool{}
	for _, item := range items {
		switch {
		case entry.Sorted && seen[item]:
			return fmt.Errorf("%q is in the list twice", item)
		case needsHost && !strings.Contains(item, "@"):
			return fmt.Errorf("%q needs a host, as in user@host", item)
		case entry.Name == setting.Queue.DisallowedTypes.Name && !slices.Contains(JobTypes, item):
			return fmt.Errorf("%q is not one of %s", item, strings.Join(JobTypes, ", "))
		}
		seen[item] = true
	}
	return nil
}

// JobTypes are the valid items of disallowed_types.
var JobTypes = []string{"batch", "interactive", "rerunable", "nonrerunable", "fault_tolerant", "fault_intolerant", "job_array"}

// checkQueueName fails if qmgr cannot create a queue with this name.
func checkQueueName(name string) error {
	const maxLength = 15
	switch entry := schema.Lookup(schema.Queue, name); {
	case len(name) > maxLength:
		return fmt.Errorf("the queue name %.40q is longer than %d characters", name, maxLength)
	case entry != nil && entry.Name == name:
		return fmt.Errorf("qmgr takes the queue name %q for the attribute", name)
	}
	return nil
}

// parseInteger parses a decimal integer, and saturates on overflow.
func parseInteger(text string) (policy.Value, error) {
	number, err := strconv.ParseInt(text, 10, 64)
	if err != nil && !errors.Is(err, strconv.ErrRange) { // Torque also saturates on overflow
		return nil, fmt.Errorf("%q is not a whole number", text)
	}
	return policy.Int(number), nil
}

// parseBoolean accepts the words that pbs_server does, in any letter case: true, t, y and 1, or false, f, n and 0.
func parseBoolean(text string) (policy.Value, error) {
	switch strings.ToLower(text) {
	case "true", "t", "y", "1":
		return policy.Bool(true), nil
	case "false", "f", "n", "0":
		return policy.Bool(false), nil
	}
	return nil, fmt.Errorf("%q is neither True nor False", text)
}

// ParseQueueType accepts any prefix of "Execution" or "Route", in any letter case.
func ParseQueueType(text string) (policy.Value, error) {
	for _, queueType := range []policy.Text{policy.Execution, policy.Route} {
		if strings.HasPrefix(strings.ToLower(string(queueType)), strings.ToLower(text)) {
			return queueType, nil
		}
	}
	return nil, fmt.Errorf("%q is neither Execution nor Route", text)
}

// parseDuration parses [[[DD:]HH:]MM:]SS[.fraction]. An empty field is zero, a field may exceed its
// usual range, and the fraction is rounded.
func parseDuration(text string) (policy.Value, error) {
	units := []policy.Duration{policy.Second, policy.Minute, policy.Hour, policy.Day}
	integerPart, fraction, _ := strings.Cut(text, ".")
	fields := strings.Split(integerPart, ":")
	if len(fields) > len(units) || strings.Trim(integerPart, scan.Digits+":") != "" {
		return nil, fmt.Errorf("%q is not a time such as 48:00:00", text)
	}
	var total policy.Duration
	for i, field := range fields {
		count, err := strconv.ParseInt("0"+field, 10, 32)
		if err != nil {
			return nil, fmt.Errorf("%q is longer than Torque can hold", text)
		}
		total += policy.Duration(count) * units[len(fields)-1-i]
	}
	if strings.IndexAny(fraction, "56789") == 0 {
		total++
	}
	return total, nil
}

// parseSize parses a C integer (010 is eight), an optional k, m, g, t or p, and then b or w. Torque ignores any text after a
// two-letter unit, so "4gbytes" is 4gb. A size in words (w) is converted to bytes.
func parseSize(text string) (policy.Size, error) {
	const prefixes, bytesPerWord = "kmgtp", 8
	count, suffix, ok := scan.CutInteger(strings.TrimLeft(strings.ToLower(text), diag.Whitespace), 0)
	size := policy.Size{Count: uint64(count)} // a negative count overflows, as in Torque
	if strings.IndexAny(suffix, prefixes) == 0 {
		size.Unit = policy.KiB * policy.Unit(1+strings.IndexByte(prefixes, suffix[0]))
		suffix = suffix[1:min(2, len(suffix))]
	}
	if !ok || suffix != "" && suffix != "b" && suffix != "w" {
		return policy.Size{}, fmt.Errorf("%q is not a size such as 512mb or 4gb", text)
	}
	if suffix == "w" {
		size.Count = min(size.Count, math.MaxUint64/bytesPerWord) * bytesPerWord
	}
	return size, nil
}

// listEscapeRemover deletes the escapes that pbs_server itself writes in a list.
var listEscapeRemover = strings.NewReplacer(`\\`, "", `\,`, "", `\"`, "", `\'`, "")

// decodeList splits a list attribute at unescaped commas. pbs_server drops the backslash before any
// character; the items keep it only before a comma or a backslash, so that they can be sent back as
// they are. One trailing comma is dropped.
func decodeList(text string) policy.List {
	if !strings.Contains(text, `\`) {
		return splitList(text)
	}
	var items policy.List
	var item []byte
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == ',':
			items = append(items, strings.Trim(string(item), diag.Whitespace))
			item = item[:0]
		case text[i] != '\\':
			item = append(item, text[i])
		case i+1 < len(text):
			i++
			if text[i] == ',' || text[i] == '\\' {
				item = append(item, '\\')
			}
			item = append(item, text[i])
		}
	}
	if len(item) > 0 || len(items) == 0 {
		items = append(items, strings.Trim(string(item), diag.Whitespace))
	}
	return items
}

// splitList splits text at every comma, and trims the items. One trailing comma is dropped.
func splitList(text string) []string {
	items := strings.Split(strings.TrimSuffix(text, ","), ",")
	for i := range items {
		items[i] = strings.Trim(items[i], diag.Whitespace)
	}
	return items
}
