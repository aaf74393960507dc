package scaffold

import (
	_ "embed"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
)

var (
	//go:embed templates/github.yml
	githubTemplate string
	//go:embed templates/gitlab.yml
	gitlabTemplate string
	//go:embed templates/install.sh
	installScript string
)

// Installation says from where the CI jobs install qpolicy. While a field is empty, the jobs fail with a
// message that names the variable to set.
type Installation struct {
	Repository string // a git URL or path
	Version    string // a release tag or a full commit ID
}

// IsPinnedVersion reports whether version is a release tag or a full commit ID. install.sh has the same test.
func IsPinnedVersion(version string) bool {
	return regexp.MustCompile(`^([0-9a-f]{40}|v\d+\.\d+\.\d+(-[0-9A-Za-z.]+)?)$`).MatchString(version)
}

// validate rejects a Repository with credentials, since the jobs are committed, or with characters that a CI service would
// expand, and a Version that is not pinned. Empty fields are valid.
func (i Installation) validate() error {
	if regexp.MustCompile(`^https?://[^/]*@|^[^/]*://[^/]*:[^/]*@`).MatchString(i.Repository) {
		return errors.New("--install-from contains credentials, which would be committed: use the CI service's secrets instead")
	}
	if !regexp.MustCompile(`^([\w/.~][\w/.~:@%+-]*)?$`).MatchString(i.Repository) {
		return fmt.Errorf("--install-from %q: expected a git URL or path, with only letters, digits and /.~:@%%+-_", i.Repository)
	}
	if i.Version != "" && !IsPinnedVersion(i.Version) {
		return fmt.Errorf("--install-version %q: expected a release tag such as v1.2.3, or a full commit ID", i.Version)
	}
	return nil
}

// RenderJobs returns the CI job file for each of services, which are "github" or "gitlab"; "none" gives no file. It fails for
// any other service, and for an installation with credentials or an invalid URL or version.
func RenderJobs(services []string, installation Installation) ([]*diag.File, error) {
	if err := installation.validate(); err != nil {
		return nil, err
	}
	var files []*diag.File
	for _, service := range slices.Compact(slices.Sorted(slices.Values(services))) {
		switch service {
		case "github":
			files = append(files, &diag.File{Name: ".github/workflows/qpolicy.yml", Text: expandTemplate(githubTemplate, installation)})
		case "gitlab":
			files = append(files, &diag.File{Name: ".gitlab-ci.yml", Text: expandTemplate(gitlabTemplate, installation)})
		case "none":
		default:
			return nil, fmt.Errorf("--ci takes github, gitlab or none, not %q", service)
		}
	}
	return files, nil
}

// expandTemplate replaces the placeholders of a CI job template with installation and the install script. The script
// gets its placeholder's indentation.
func expandTemplate(jobTemplate string, installation Installation) string {
	precedingText, _, _ := strings.Cut(jobTemplate, "@INSTALL@")
	lineBreak := precedingText[strings.LastIndexByte(precedingText, '\n'):]
	return strings.NewReplacer(
		"@INSTALL@", strings.ReplaceAll(strings.TrimSpace(installScript), "\n", lineBreak),
		"@REPOSITORY@", strconv.Quote(installation.Repository),
		"@VERSION@", strconv.Quote(installation.Version),
	).Replace(jobTemplate)
}
