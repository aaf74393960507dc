package main

import (
	"bytes"
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"
)

var (
	manualDirectory = flag.String("manual", "", "keep the man pages in this `directory`, as make dist does")
	manualRelease   = flag.String("release", "", "the `version` that the man pages name")

	markup = regexp.MustCompile("[\\\\`*_#\\[\\]<>|~&]")
	// switchDefault matches what the generator appends to the name of a Boolean flag.
	switchDefault = regexp.MustCompile(`\[=(true|false)\]`)
	roffCode      = regexp.MustCompile(`(?m)\\f[BIPR]|\\&|^\.[A-Za-z]+\b`)
)

// TestManual writes the man pages, and checks that each contains its command's help text. A test writes them, so
// that the generator is not linked into the binary.
func TestManual(t *testing.T) {
	directory := cmp.Or(*manualDirectory, t.TempDir())
	root := newRootCommand()
	root.InitDefaultCompletionCmd()
	root.DisableAutoGenTag = true
	helpByPage := map[string][]string{}
	for _, cmd := range listCommands(root) {
		help := []string{cmd.Short, cmd.UseLine(), cmd.Long, cmd.Example}
		cmd.Long = escapeMarkdown(cmd.Long)
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if f.Hidden {
				return
			}
			valueName, usage := pflag.UnquoteUsage(f)
			if _, isChoice := f.Value.(*choice); isChoice {
				usage += ": " + strings.ReplaceAll(valueName, "|", ", ")
			}
			help = append(help, "--"+f.Name, usage)
			f.Usage = escapeMarkdown(usage)
		})
		helpByPage[strings.ReplaceAll(cmd.CommandPath(), " ", "-")+".1"] = help
	}
	if err := doc.GenManTree(root, &doc.GenManHeader{Source: "qpolicy " + *manualRelease, Manual: "qpolicy manual"}, directory); err != nil {
		t.Fatal(err)
	}
	for name, help := range helpByPage {
		page, err := os.ReadFile(filepath.Join(directory, name))
		if err != nil {
			t.Fatal(err)
		}
		page = switchDefault.ReplaceAll(page, nil)
		if err := os.WriteFile(filepath.Join(directory, name), page, 0o644); err != nil {
			t.Fatal(err)
		}
		if bytes.Contains(page, []byte("[=")) {
			t.Errorf("%s shows a value for a switch:\n%s", name, page)
		}
		shown := strings.NewReplacer(`\\`, `\`, `\-`, "-").Replace(roffCode.ReplaceAllString(string(page), ""))
		for _, text := range help {
			if !strings.Contains(strings.Join(strings.Fields(shown), " "), strings.Join(strings.Fields(text), " ")) {
				t.Errorf("%s lacks %q:\n%s", name, text, page)
			}
		}
	}
}

// listCommands returns cmd and its visible descendants.
func listCommands(cmd *cobra.Command) []*cobra.Command {
	commands := []*cobra.Command{cmd}
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			commands = append(commands, listCommands(child)...)
		}
	}
	return commands
}

func TestHelpAndCompletions_ShowNoValueForSwitches(t *testing.T) {
	captureOutput := func(args ...string) string {
		var out strings.Builder
		root := newRootCommand()
		root.SetOut(&out)
		root.SetErr(&out)
		root.SetArgs(args)
		if err := root.Execute(); err != nil {
			t.Fatalf("%q: %v", args, err)
		}
		return out.String()
	}
	root := newRootCommand()
	root.InitDefaultCompletionCmd()
	for _, cmd := range listCommands(root) {
		commandPath := strings.Fields(cmd.CommandPath())[1:]
		for _, args := range [][]string{
			slices.Concat(commandPath, []string{"--help"}),
			slices.Concat([]string{"help"}, commandPath),
			slices.Concat([]string{cobra.ShellCompRequestCmd}, commandPath, []string{"--"}),
		} {
			if output := captureOutput(args...); !strings.Contains(output, "--") || strings.Contains(output, "[=") {
				t.Errorf("%q: expected flags without a value for switches:\n%s", args, output)
			}
		}
	}
}

// escapeMarkdown escapes a help text for the man page generator, which parses Markdown. Indented lines become code
// blocks.
func escapeMarkdown(help string) string {
	var text strings.Builder
	fenced := false
	for line := range strings.SplitSeq(help, "\n") {
		if indented := strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t"); indented != fenced {
			text.WriteString(map[bool]string{true: "\n```\n", false: "```\n\n"}[indented])
			fenced = indented
		}
		if !fenced {
			line = markup.ReplaceAllString(line, `\$0`)
		}
		text.WriteString(line + "\n")
	}
	if fenced {
		text.WriteString("```")
	}
	return strings.TrimSpace(text.String())
}
