package build

import (
	"io/fs"
	"os"
	"slices"

	"github.com/qpolicy/qpolicy/compile"
	"github.com/qpolicy/qpolicy/emit/mom"
	momsyntax "github.com/qpolicy/qpolicy/lang/mom"
)

// ListMOMFiles returns the MOM files of a policy, and an empty File for each that outputDirectory has and the policy no
// longer needs. Native files get none, because their cluster lacks the lines that qpolicy does not know.
func ListMOMFiles(site *compile.Site, outputDirectory string) []File {
	if site.Intent == nil {
		return nil
	}
	var files []File
	for _, file := range mom.FormatFiles(site.Cluster) {
		files = append(files, File(file))
	}
	for _, pattern := range []string{momsyntax.DefaultFileName, "mom.*.config", momsyntax.HostMapFileName} {
		existingNames, _ := fs.Glob(os.DirFS(outputDirectory), pattern) // fails only for a malformed pattern
		for _, name := range existingNames {
			if !slices.ContainsFunc(files, func(file File) bool { return file.Name == name }) {
				files = append(files, File{Name: name})
			}
		}
	}
	return files
}
