package scaffold

import (
	"strings"
	"testing"
)

func TestRenderJobs_ValidatesInstallation(t *testing.T) {
	tests := []struct {
		installation  Installation
		expectedError string
	}{
		{installation: Installation{}},
		{installation: Installation{Repository: "https://git.example.org/hpc/qpolicy.git", Version: "v1.2.3"}},
		{installation: Installation{Repository: "ssh://git@git.example.org:22/qpolicy", Version: strings.Repeat("a", 40)}},
		{installation: Installation{Repository: "git@git.example.org:qpolicy.git", Version: "v1.2.3-rc.1"}},
		{installation: Installation{Repository: "https://token@git.example.org/qpolicy"}, expectedError: "credentials"},
		{installation: Installation{Repository: "ssh://ana:secret@git.example.org/qpolicy"}, expectedError: "credentials"},
		{installation: Installation{Repository: "${{ secrets.TOKEN }}"}, expectedError: "expected a git URL"},
		{installation: Installation{Repository: "-o"}, expectedError: "expected a git URL"},
		{installation: Installation{Version: "latest"}, expectedError: "expected a release tag"},
		{installation: Installation{Version: "0123abc"}, expectedError: "expected a release tag"},
	}
	for _, test := range tests {
		_, err := RenderJobs([]string{"github"}, test.installation)
		if (err == nil) != (test.expectedError == "") || err != nil && !strings.Contains(err.Error(), test.expectedError) {
			t.Errorf("%+v: actual error %v, expected %q", test.installation, err, test.expectedError)
		}
	}
}
