package build

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/engine/maui"
	"github.com/qpolicy/qpolicy/engine/maui/setres"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/qsub"
	"github.com/qpolicy/qpolicy/policy"
)

// ListSetresCalls returns a site's dated reservations: those of its policy, or those of the setres.sh that build wrote beside
// its maui.cfg. isKnown is false if it has neither. It fails if that script cannot be read, or if its arguments were edited.
func ListSetresCalls(site *compile.Site) (calls []setres.Call, isKnown bool, err error) {
	if site.Intent != nil && site.Cluster.LoadedComponents.Has(policy.MauiComponent) {
		return listClusterCalls(site.Cluster), true, nil
	}
	index := slices.IndexFunc(site.Files, func(file *diag.File) bool { return filepath.Base(file.Name) == "maui.cfg" })
	if index < 0 {
		return nil, false, nil
	}
	path := filepath.Join(filepath.Dir(site.Files[index].Name), "setres.sh")
	script, err := readExistingFile(path)
	if script == nil || !IsGenerated(script) {
		return nil, false, err
	}
	calls, err = parseSetresScript(script)
	return calls, err == nil, err
}

// listClusterCalls returns the setres calls that create the cluster's dated reservations.
func listClusterCalls(cluster *policy.Cluster) []setres.Call {
	if cluster.DatedReservations.Len() == 0 {
		return nil
	}
	return setres.ListCalls(maui.New(cluster))
}

// parseSetresScript reads the lines "reserve END NAME [OPTION VALUE]... HOSTS". It fails if a line's arguments do
// not match the checksum in NAME.
func parseSetresScript(script *diag.File) ([]setres.Call, error) {
	var calls []setres.Call
	for line := range script.Lines() {
		if !strings.HasPrefix(line.Text(), "reserve ") {
			continue
		}
		words, err := qsub.Split(line)
		if err != nil || len(words) < 4 {
			return nil, fmt.Errorf("%s: expected reserve END NAME SETRES_ARGUMENT...: run qpolicy build again", line)
		}
		var arguments []string
		for _, word := range words[3:] {
			arguments = append(arguments, word.Text)
		}
		options := map[string][]string{}
		for i := 0; i+1 < len(arguments); i += 2 {
			options[arguments[i]] = strings.Split(arguments[i+1], ":")
		}
		call, _ := setres.RecoverCall(words[2].Text, options, arguments[len(arguments)-1])
		if !slices.Equal(call.Arguments, arguments) {
			return nil, fmt.Errorf("%s: the arguments do not match the checksum in %q: edit the policy, and run qpolicy build again", line, words[2].Text)
		}
		calls = append(calls, call)
	}
	return calls, nil
}
