package golden

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	codeBlock       = regexp.MustCompile("(?ms)^```.*?^```$")
	relativeLink    = regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`)
	markdownHeading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	anchorOmitted   = regexp.MustCompile(`[^\w -]`)
)

// TestManual_LinksResolve checks that each relative link of the manual names an existing file, and each anchor a heading of it.
func TestManual_LinksResolve(t *testing.T) {
	t.Parallel()
	pages, err := filepath.Glob("../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, page := range append(pages, "../README.md", "../CHANGELOG.md", "../examples/README.md") {
		for _, link := range relativeLink.FindAllStringSubmatch(readWithoutCodeBlocks(t, page), -1) {
			target, anchor := page, link[2]
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(listAnchors(t, target), anchor) {
				t.Errorf("%s: %s has no heading for #%s", page, target, anchor)
			}
		}
	}
}

// readWithoutCodeBlocks returns the text of a Markdown file without its fenced code blocks.
func readWithoutCodeBlocks(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return codeBlock.ReplaceAllString(string(text), "")
}

// listAnchors returns the anchor that GitHub gives each heading of a Markdown file.
func listAnchors(t *testing.T, path string) []string {
	t.Helper()
	var anchors []string
	for _, heading := range markdownHeading.FindAllStringSubmatch(readWithoutCodeBlocks(t, path), -1) {
		anchors = append(anchors, strings.ReplaceAll(anchorOmitted.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}
