package compile

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile/internal/errorlist"
	"github.com/qpolicy/qpolicy/compile/job"
	"github.com/qpolicy/qpolicy/compile/sbatch"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// ReadTestRequests parses the qsub or sbatch arguments and the script of each job of tests. The findings are for those
// that cannot be read. A -W depend= that names only jobs of its own test is no error.
func ReadTestRequests(fsys fs.SubFS, site *Site, tests []*policy.Test) (map[*policy.TestJob]slurm.TestRequest, diag.Findings) {
	requests := map[*policy.TestJob]slurm.TestRequest{}
	var findings diag.Findings
	for _, test := range tests {
		for _, testJob := range test.Jobs {
			parsed, errorRange, err := readTestRequest(fsys, site, testJob)
			if request := parsed.Qsub; err != nil {
				findings = append(findings, diag.Errorf(errorlist.RuleWrongType, errorRange, "%v", err))
			} else if request != nil && dependsOnTestJobs(request, test) {
				dependRange := request.Options.GetRange("-W depend")
				request.Errors = slices.DeleteFunc(request.Errors, func(e policy.RequestError) bool {
					return e.Range.File == dependRange.File && e.Range.Start < dependRange.End && dependRange.Start < e.Range.End
				})
			}
			requests[testJob] = parsed
		}
	}
	return requests, findings
}

// dependsOnTestJobs reports whether -W depend= names only jobs of test. Their names replace the job IDs that qsub requires. It
// is false if there is no dependency, or one of an unsupported type.
func dependsOnTestJobs(request *policy.Request, test *policy.Test) bool {
	dependencies, unsupported := policy.ParseDependencies(request.Options.Text("-W depend"))
	return len(dependencies) > 0 && len(unsupported) == 0 && !slices.ContainsFunc(dependencies, func(dependency policy.Dependency) bool {
		name := strings.TrimSuffix(dependency.TargetID, "[]")
		return !slices.ContainsFunc(test.Jobs, func(testJob *policy.TestJob) bool { return testJob.Name == name })
	})
}

// readTestRequest returns the request of one job: its arguments, applied over the script that they or its script key name. A
// script with only #SBATCH directives selects sbatch. With an error, it returns the range of the key that caused it. It fails
// if a script for sbatch is combined with the key submit, or with a site without Slurm.
func readTestRequest(fsys fs.SubFS, site *Site, testJob *policy.TestJob) (slurm.TestRequest, diag.Range, error) {
	arguments := testJob.Submit.Or(testJob.Sbatch)
	words, err := qsub.Split(diag.Decode("", string(arguments.Value)).FullRange())
	if err != nil {
		return slurm.TestRequest{}, arguments.Range, err
	}
	args := make([]string, len(words))
	for i, word := range words {
		args[i] = word.Text
	}
	request, operand, err := parseTestArgs(args, nil, testJob.Sbatch.IsSet)
	if err != nil || operand == "" && !testJob.Script.IsSet {
		return request, arguments.Range, err
	}
	scriptPath := testJob.Script
	if operand != "" {
		scriptPath = policy.NewOptional(policy.Text(operand), arguments.Range)
	}
	script, err := readTestScript(fsys, site, path.Dir(scriptPath.Range.File.Name), string(scriptPath.Value))
	if err != nil {
		return slurm.TestRequest{}, scriptPath.Range, err
	}
	isSbatch := testJob.Sbatch.IsSet || source.DetectType(script) == source.SlurmScript
	if isSbatch && (testJob.Submit.IsSet || site.Slurm == nil) {
		return slurm.TestRequest{}, scriptPath.Range, fmt.Errorf("%s has #SBATCH directives, which need the target slurm, and the key sbatch in place of submit", script.Name)
	}
	request, _, err = parseTestArgs(args, script, isSbatch)
	return request, arguments.Range, err
}

// parseTestArgs parses the arguments of sbatch if isSbatch, or else of qsub, with script, which may be nil. operand is
// the script file that args name, or "".
func parseTestArgs(args []string, script *diag.File, isSbatch bool) (request slurm.TestRequest, operand string, err error) {
	switch {
	case isSbatch:
		request.Sbatch, err = sbatch.ParseArgs(args, script)
	case script == nil:
		request.Qsub, err = job.ParseArgs(args)
	default:
		request.Qsub, err = job.ParseArgsWithScript(args, script, nil)
	}
	switch {
	case err != nil:
		return request, "", err
	case isSbatch:
		return request, request.Sbatch.Script, nil
	}
	return request, request.Qsub.Script, nil
}

// readTestScript returns the script name, relative to directory: the site's file of that path if there is one, and otherwise
// the file in fsys. A script outside directory must be among the site's files, so that a policy cannot make findings quote an
// arbitrary file.
func readTestScript(fsys fs.SubFS, site *Site, directory, name string) (*diag.File, error) {
	fullPath := name
	if !path.IsAbs(name) {
		fullPath = path.Join(directory, name)
	}
	for _, file := range site.Files {
		if path.Clean(file.Name) == path.Clean(fullPath) {
			return file, nil
		}
	}
	if !fs.ValidPath(path.Clean(name)) {
		return nil, fmt.Errorf("%s is outside the test's directory: move it there, or name it on the command line too", fullPath)
	}
	return source.ReadWithin(fsys, directory, name)
}
