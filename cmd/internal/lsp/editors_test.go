package lsp

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/qpolicy/qpolicy/compile/typecheck"
)

func readFile(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestGrammars_ListLanguageKeywords(t *testing.T) {
	var declarations []string
	constants := []string{"none"}
	var walk func([]typecheck.Key)
	walk = func(keys []typecheck.Key) {
		for _, key := range keys {
			if key.ListKeys != nil {
				walk(key.ListKeys())
			} else if !strings.Contains(key.ValueDescription, "one of") { // the choices of an enum are free as names
				constants = append(constants, key.EnumValues...)
			}
		}
	}
	walk(typecheck.ListTopLevelKeys())
	for _, key := range typecheck.ListTopLevelKeys() {
		declarations = append(declarations, key.Name)
	}
	var textMate struct {
		Repository map[string]struct{ Match string }
	}
	if err := json.Unmarshal([]byte(readFile(t, "../../lsp/editors/syntaxes/qpolicy.tmLanguage.json")), &textMate); err != nil {
		t.Fatal(err)
	}
	vim := readFile(t, "../../lsp/editors/syntax/qpolicy.vim")
	for _, c := range []struct {
		text, pattern string
		expected      []string
	}{
		{textMate.Repository["declaration"].Match, `\(([\w|]+)\)`, declarations},
		{textMate.Repository["constant"].Match, `\(([\w|]+)\)`, constants},
		{vim, `keyword qpolicyDeclaration (.*) nextgroup`, declarations},
		{vim, `keyword qpolicyConstant (.*) contained`, constants},
	} {
		actual := strings.Fields(strings.ReplaceAll(regexp.MustCompile(c.pattern).FindStringSubmatch(c.text)[1], "|", " "))
		slices.Sort(actual)
		if expected := slices.Compact(slices.Sorted(slices.Values(c.expected))); !slices.Equal(actual, expected) {
			t.Errorf("a grammar has %v, and the language %v", actual, expected)
		}
	}
}

func TestNeovim_WithDocumentedConfiguration(t *testing.T) {
	if _, err := exec.LookPath("nvim"); err != nil && os.Getenv("QPOLICY_NEED_ALL") != "" {
		t.Fatal(err)
	} else if err != nil {
		t.Skip("Neovim is not installed")
	}
	_, setUp, _ := strings.Cut(readFile(t, "../../../docs/editors.md"), "```lua\n")
	setUp, _, _ = strings.Cut(setUp, "```")
	site := newValidSite()
	site[".config/nvim/init.lua"], site["session.lua"] = setUp, readFile(t, "testdata/session.lua")
	site["native/maui.cfg"], site["native/nodes"], site["native/s.qmgr"] = "SERVERHOST head\r\n", "n1 np=8\n", "create queue a\n"
	homePath := writeSite(t, site)
	source, _ := filepath.Abs("../../..")
	if err := os.Symlink(source, filepath.Join(homePath, "qpolicy")); err != nil {
		t.Fatal(err)
	}
	path := filepath.Dir(getBinaryPath(t)) + ":" + os.Getenv("PATH")
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	nvim := exec.CommandContext(ctx, "nvim", "--headless", "-n", "-i", "NONE", "-c", "luafile session.lua", "-c", "cquit")
	nvim.Dir, nvim.Env = homePath, []string{"HOME=" + homePath, "PATH=" + path, "LANG=C.UTF-8"}
	if output, err := nvim.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	if actual := readFile(t, filepath.Join(homePath, "nodes.qp")); actual != strings.Replace(classes, "small", "compute", 1) {
		t.Errorf("the rename saved %q", actual)
	}
}
