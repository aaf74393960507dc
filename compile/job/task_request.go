package job

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/lang/scan"
	"github.com/qpolicy/qpolicy/policy"
)

// The words of -L that take no value. A request may have one word of each list.
var (
	threadPolicies = []string{"usecores", "usethreads", "allowthreads", "usefastcores"}
	taskGPUModes   = []string{"shared", "exclusive_thread", "prohibited", "exclusive_process", "exclusive", "default"}
	cgroupModes    = []string{"cpt", "cgroup_per_task", "cph", "cgroup_per_host"}
)

// taskParser parses the value of one -L option.
type taskParser struct {
	task      policy.TaskRequest
	source    diag.Range
	words     []string // the keys and the words without a value
	placement string   // the value of place, without its count
}

// addTaskRequest parses the value of -L, and appends it to Request.Tasks or returns why qsub rejects it. lprocs defaults to 1.
// The engine rejects the option on a release that lacks it.
func (p *parser) addTaskRequest(value qsub.Word) error {
	fields := strings.Split(strings.TrimSuffix(value.Text, ":"), ":")
	countText, hasTasks := strings.CutPrefix(fields[0], "tasks=")
	if count, err := strconv.Atoi(countText); !hasTasks || err != nil || count < 1 {
		return fmt.Errorf("-L must begin with tasks=N, where N is at least 1, not with %q", fields[0])
	}
	if strings.Contains(value.Text, "+") {
		return errors.New(`-L takes no "+": give one -L for each kind of task`)
	}
	t := taskParser{task: policy.TaskRequest{Text: value.Text}, source: value.Range}
	t.setAmount("lprocs", policy.Int(1))
	for _, field := range fields[1:] {
		if err := t.parseField(field); err != nil {
			return fmt.Errorf("-L is refused: %w", err)
		}
	}
	if err := t.resolveConflicts(); err != nil {
		return fmt.Errorf("-L is refused: %w", err)
	}
	if len(p.request.Tasks) > 0 && len(t.selectWords(cgroupModes)) > 0 {
		return errors.New("only the first -L may have cgroup_per_task or cgroup_per_host")
	}
	p.request.Tasks = append(p.request.Tasks, t.task)
	return nil
}

func (t *taskParser) setAmount(key string, amount policy.Value) {
	t.task.Amounts.Set(policy.Setting{Name: key, Value: amount, Range: t.source})
}

// selectWords returns the words of the request that are among candidates.
func (t *taskParser) selectWords(candidates []string) []string {
	return slices.DeleteFunc(slices.Clone(t.words), func(word string) bool { return !slices.Contains(candidates, word) })
}

// parseField applies one KEY=VALUE or word of -L to the task. gres, feature, opsys and reqattr are accepted, and set
// no amount.
func (t *taskParser) parseField(field string) error {
	key, text, hasValue := strings.Cut(field, "=")
	if slices.Contains(t.words, key) {
		return fmt.Errorf("%s is given twice", key)
	}
	t.words = append(t.words, key)
	if !hasValue {
		return t.parseWord(key)
	}
	switch key {
	case "lprocs", "gpus", "mics", "maxtpn":
		if key == "lprocs" && strings.HasPrefix(text, "a") {
			t.setAmount(key, policy.AllProcessors)
			return nil
		}
		return t.parseCount(key, text)
	case "memory", "swap", "disk":
		return t.parseSize(key, text)
	case "place":
		return t.parsePlacement(text)
	case "gres", "feature", "opsys", "reqattr":
		return nil
	}
	return fmt.Errorf("there is no key %q", key)
}

// parseWord accepts an option of -L that has no value. usecores sets UsesCores.
func (t *taskParser) parseWord(word string) error {
	isKnown := word == "pack" || slices.Contains(threadPolicies, word) ||
		slices.Contains(slices.Concat(taskGPUModes, cgroupModes, []string{"reseterr"}), strings.ToLower(word))
	if !isKnown {
		return fmt.Errorf("there is no option %q", word)
	}
	t.task.UsesCores = t.task.UsesCores || word == "usecores"
	return nil
}

// parseCount stores the positive integer at the start of text as the task's amount of key.
func (t *taskParser) parseCount(key, text string) error {
	count, _, ok := scan.CutInteger(text, 10) // qsub ignores what follows the number
	if !ok || count < 1 {
		return fmt.Errorf("%s takes a positive integer, not %q", key, text)
	}
	t.setAmount(key, policy.Int(count))
	return nil
}

// parseSize stores a size of -L as the task's amount of key. Unlike one of -l, it may have a fraction, and its default unit is
// kb. An unknown unit counts as kb too.
func (t *taskParser) parseSize(key, text string) error {
	const unitPrefixes = "mgtpe"
	suffix := strings.TrimLeft(text, scan.Digits+".")
	kilobytes, err := strconv.ParseFloat(strings.TrimSuffix(text, suffix), 64)
	if suffix != "" {
		kilobytes = math.Ldexp(kilobytes, 10*(1+strings.Index(unitPrefixes, strings.ToLower(suffix[:1]))))
	}
	if err != nil || kilobytes <= 0 || kilobytes >= math.MaxUint64 {
		return fmt.Errorf("%s takes a size such as 4gb, not %q", key, text)
	}
	t.setAmount(key, policy.Size{Count: uint64(kilobytes), Unit: policy.KiB}.Normalize())
	return nil
}

// parsePlacement applies the value of place, TYPE[=COUNT], to the task. The default count is 1.
func (t *taskParser) parsePlacement(text string) error {
	placement, countText, hasCount := strings.Cut(text, "=")
	if !slices.Contains([]string{"node", "socket", "numanode", "core", "thread"}, placement) {
		return fmt.Errorf("place takes node, socket, numanode, core or thread, not %q", placement)
	}
	if !hasCount {
		countText = "1"
	}
	t.placement = placement
	t.task.UsesCores = t.task.UsesCores || placement == "core"
	return t.parseCount(placement, countText)
}

// resolveConflicts returns an error for fields that contradict each other. It raises the count of place=core or
// place=thread to lprocs, if that count is 1 or omitted.
func (t *taskParser) resolveConflicts() error {
	gpuModes := t.selectWords(taskGPUModes)
	if len(gpuModes) == 1 && !strings.HasPrefix(gpuModes[0], "exclusive_") {
		gpuModes = append(gpuModes, t.selectWords([]string{"reseterr"})...)
	}
	isPlacedOnSlots := t.placement == "" || t.placement == "core" || t.placement == "thread"
	var placementWords []string
	if !isPlacedOnSlots {
		placementWords = append([]string{"place=" + t.placement}, t.selectWords([]string{"usethreads", "usefastcores"})...)
	}
	for _, words := range [][]string{t.selectWords(threadPolicies), gpuModes, placementWords} {
		if len(words) > 1 {
			return fmt.Errorf("%s and %s exclude each other", words[0], words[1])
		}
	}
	processorCount := t.task.Amounts.Int("lprocs")
	switch slotCount := t.task.Amounts.Int(t.placement); {
	case processorCount == int(policy.AllProcessors) && t.placement != "node":
		return errors.New("lprocs=all needs place=node")
	case !isPlacedOnSlots:
	case slotCount == 1:
		t.setAmount(t.placement, policy.Int(processorCount))
	case slotCount > 1 && slotCount < processorCount:
		return fmt.Errorf("place=%s=%d is less than lprocs=%d", t.placement, slotCount, processorCount)
	}
	return nil
}

// checkPositiveOption returns an error unless the value of -i or -K starts with a positive integer. qsub reads only
// that number.
func checkPositiveOption(flag, text string) error {
	if number, _, ok := scan.CutInteger(text, 10); !ok || number < 1 {
		return fmt.Errorf("%s takes a positive integer, not %q", flag, text)
	}
	return nil
}
