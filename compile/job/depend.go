package job

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/policy"
)

// The dependency types of -W depend=, by what follows the type.
var (
	countDependencyTypes = []string{"on", "synccount"}
	jobDependencyTypes   = []string{"after", "afterok", "afternotok", "afterany", "before", "beforeok", "beforenotok", "beforeany", "syncwith"}
	arrayDependencyTypes = []string{
		"afterstartarray", "afterokarray", "afternotokarray", "afteranyarray",
		"beforestartarray", "beforeokarray", "beforenotokarray", "beforeanyarray",
	}
)

// The syntax of the ID of a job, and of an array. An array's may have a member count, as in 12[][3].
var (
	getJobIDSyntax   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*[\d\[\]]+` + serverSuffix) })
	getArrayIDSyntax = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*\d+\[\](\[\d+\])?` + serverSuffix) })
)

const serverSuffix = `(\.[!-"$-?A-~]+)?(@[!-"$-?A-~]+)?$`

// dependencyItem is one TYPE:ARGUMENT:ARGUMENT of -W depend=.
type dependencyItem struct {
	keyword   qsub.Word
	arguments []string
}

// splitDependencyItems splits the value of -W depend= at commas, and each item at colons. An escaped colon, before the
// port of a server, becomes "_".
func splitDependencyItems(list qsub.Word) []dependencyItem {
	const escapedColon = `\:` // before the port of a server
	var items []dependencyItem
	offset := 0
	for text := range strings.SplitSeq(list.Text, ",") {
		item := list.Slice(offset, offset+len(text)).Trim()
		offset += len(text) + 1
		fields := strings.Split(strings.ReplaceAll(strings.TrimSuffix(item.Text, ":"), escapedColon, "_"), ":")
		items = append(items, dependencyItem{keyword: item.Slice(0, len(fields[0])), arguments: fields[1:]})
	}
	return items
}

// checkDependencies returns an error if qsub or pbs_server rejects the value of -W depend=, whatever jobs exist.
func checkDependencies(list qsub.Word) error {
	earlierJobType := ""
	hasEarlierID := false
	for _, item := range splitDependencyItems(list) {
		keyword := item.keyword.Text
		var err error
		switch {
		case slices.Contains(countDependencyTypes, keyword):
			err = checkDependencyCount(item)
			earlierJobType = keyword
		case slices.Contains(jobDependencyTypes, keyword):
			err = checkDependencyIDs(item, getJobIDSyntax(), "job ids such as 12 or 12.server")
			earlierJobType = keyword
			hasEarlierID = true
		case !slices.Contains(arrayDependencyTypes, keyword):
			err = fmt.Errorf("depend has no type %q: it takes TYPE:ID:ID,TYPE:ID, with a type such as afterok", keyword)
		case earlierJobType != "":
			err = fmt.Errorf("pbs_server refuses depend=%s after %s", keyword, earlierJobType)
		default:
			err = errors.Join(checkDependencyIDs(item, getArrayIDSyntax(), "array ids such as 12[] or 12[].server"), checkArrayServers(item, hasEarlierID))
			hasEarlierID = true
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkDependencyCount returns an error unless the argument of depend=on or synccount is absent or a positive integer.
func checkDependencyCount(item dependencyItem) error {
	text := strings.Join(item.arguments, ":")
	if count, err := strconv.Atoi(text); text != "" && (err != nil || count < 1) {
		return fmt.Errorf("depend=%s takes a job count of at least 1, not %q", item.keyword.Text, text)
	}
	return nil
}

// checkDependencyIDs fails unless item has at least one ID, and each matches syntax. description names that syntax
// in the error.
func checkDependencyIDs(item dependencyItem, syntax *regexp.Regexp, description string) error {
	if len(item.arguments) == 0 {
		return fmt.Errorf("depend=%s takes %s, and has none", item.keyword.Text, description)
	}
	for _, id := range item.arguments {
		if !syntax.MatchString(id) {
			return fmt.Errorf("depend=%s takes %s, not %q", item.keyword.Text, description, id)
		}
	}
	return nil
}

// checkArrayServers returns an error for a well-formed array ID of item that pbs_server receives without a server name. qsub
// appends that name only to the first ID of the whole list; hasEarlierID means that a previous item has that one.
func checkArrayServers(item dependencyItem, hasEarlierID bool) error {
	for index, id := range item.arguments {
		if (hasEarlierID || index > 0) && getArrayIDSyntax().MatchString(id) && !strings.ContainsAny(id, ".@") {
			return fmt.Errorf("in depend, each array id after the first needs its server's name, as in %s.server", id)
		}
	}
	return nil
}

// arrayTypeByJobType maps each type that pbs_server never releases for a whole array to the one that it does.
var arrayTypeByJobType = map[string]string{
	"after": "afterstartarray", "afterok": "afterokarray", "afternotok": "afternotokarray", "afterany": "afteranyarray",
}

// logJobDependenciesOnArrays reports each dependency of a type for single jobs whose target is a whole array.
func (p *parser) logJobDependenciesOnArrays(list qsub.Word) {
	for _, item := range splitDependencyItems(list) {
		arrayType := arrayTypeByJobType[item.keyword.Text]
		index := slices.IndexFunc(item.arguments, getArrayIDSyntax().MatchString)
		if arrayType == "" || index < 0 {
			continue
		}
		p.log.Add(policy.Applied, diag.Finding{
			Rule:    RuleDependencyOnArray,
			Range:   item.keyword.Range,
			Message: fmt.Sprintf("depend=%s on the array %s is never met, so the job stays held", item.keyword.Text, item.arguments[index]),
			Help:    "use " + arrayType,
		})
	}
}
