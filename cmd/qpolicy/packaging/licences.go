package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// collectLicences returns the concatenated licence and notice files of every module linked in for the platform.
func collectLicences(p platform) (string, error) {
	list, err := captureOutput(p.newGoCommand("list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}\n{{end}}{{end}}", mainPackage))
	if err != nil {
		return "", err
	}
	licenceFilePattern := regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)`)
	var texts strings.Builder
	// Some builds of Go come without their licence file.
	texts.WriteString("qpolicy contains these libraries, and Go's standard library, whose licence is that of golang.org/x/text.\n")
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(list))) {
		module, directory, _ := strings.Cut(strings.TrimSpace(line), "\t")
		files, err := os.ReadDir(directory)
		if err != nil {
			return "", err
		}
		files = slices.DeleteFunc(files, func(file os.DirEntry) bool { return file.IsDir() || !licenceFilePattern.MatchString(file.Name()) })
		if len(files) == 0 {
			return "", fmt.Errorf("%s has no licence file", module)
		}
		for _, file := range files {
			text, err := os.ReadFile(filepath.Join(directory, file.Name()))
			if err != nil {
				return "", err
			}
			fmt.Fprintf(&texts, "\n==== %s: %s ====\n\n%s", module, file.Name(), text)
		}
	}
	return texts.String(), nil
}
