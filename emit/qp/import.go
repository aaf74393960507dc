package qp

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/compile/source"
	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// ImportResult is a policy that was made from native files.
type ImportResult struct {
	Text                 string
	IneffectiveLineCount int      // lines that the daemons ignore, refuse, override or misread, kept as comments
	UnsupportedLineCount int      // lines that a policy cannot hold, named in comments
	Warnings             []string // what the files do not show; the policy's heading says it too
}

// FormatImport formats an intent that was lifted from site, with the site's comments, and with a comment for each
// line that has no effect. lint returns the findings of a draft, so that each ignore directive can move to its
// finding.
func FormatImport(site *compile.Site, intent *policy.Intent, lint func(text string) diag.Findings) ImportResult {
	items := listDeclarations(intent)
	a := annotator{lineIndex: newLineIndex(site.Cluster, intent, items), Warnings: listWarnings(site)}
	a.hasMOM = slices.ContainsFunc(items, func(node *item) bool { return node.key == "mom" || node.findChild("mom") != nil })
	files := listNativeFiles(site, intent)
	var names []string
	for _, file := range files {
		names = append(names, path.Base(file.Name))
		a.annotateFile(file)
	}
	heading := formatParagraph("Imported by qpolicy from " + strings.Join(slices.Compact(names), ", ") + ".")
	for _, warning := range a.Warnings {
		heading = append(heading, formatParagraph("Note: "+warning+".")...)
	}
	items = extractTemplates(items)
	a.attachIgnores(items, lint)
	if len(a.footer) > 0 {
		a.footer = append([]string{"", "# The rest of the imported files: no setting above comes from these lines."}, a.footer...)
	}
	a.Text = formatItems(append(heading, a.heading...), items, a.footer)
	return a.ImportResult
}

// listWarnings describes the parts of the configuration that the imported files do not show.
func listWarnings(site *compile.Site) []string {
	if site.IsNativeSlurm() {
		return listSlurmWarnings(site)
	}
	var warnings []string
	if site.Cluster.HidesProcct {
		warnings = append(warnings, `"print server" hides limits on procct, so any that the server has are missing: import its server_priv directory to get them`)
	}
	if isShowconfigOnly(site) {
		warnings = append(warnings, "showconfig omits some of maui.cfg, such as parts of standing reservations and QOS: import maui.cfg itself before you deploy the policy")
	}
	if site.Cluster.HidesNeednodes {
		warnings = append(warnings, "pbs_server shows neednodes only to its managers, so any that the server has is missing: import as root or as a manager to get it")
	}
	if loaded := site.Cluster.LoadedComponents; loaded.Has(policy.ServerComponent) && !loaded.Has(policy.CompleteServerComponent) {
		warnings = append(warnings, "the qmgr commands are only part of the server's configuration")
	}
	for _, component := range []struct {
		policy.ComponentSet
		name string
	}{
		{ComponentSet: policy.ServerComponent, name: "server configuration"},
		{ComponentSet: policy.NodesComponent, name: "list of nodes"},
		{ComponentSet: policy.MauiComponent, name: "maui.cfg"},
	} {
		if !site.Cluster.LoadedComponents.Has(component.ComponentSet) {
			warnings = append(warnings, fmt.Sprintf("no %s was given, so the policy says nothing of it", component.name))
		}
	}
	return warnings
}

// isShowconfigOnly reports whether Maui's configuration was read from the output of showconfig.
func isShowconfigOnly(site *compile.Site) bool {
	hasType := func(fileType source.FileType) bool {
		return slices.ContainsFunc(site.Files, func(file *diag.File) bool { return source.DetectType(file) == fileType })
	}
	return hasType(source.Showconfig) && !hasType(source.Maui)
}
