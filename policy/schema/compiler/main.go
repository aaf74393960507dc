// Command compiler validates the CUE catalogue in the current directory, and generates catalogue.go
// and the typed keys of package setting from it.
package main

import (
	"fmt"
	"go/format"
	"io/fs"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"

	"github.com/qpolicy/qpolicy/policy/schema"
)

const generatedHeader = "// Code generated from policy/schema/*.cue by go generate. DO NOT EDIT.\n\n"

// catalogue is the decoded content of the CUE files.
type catalogue struct {
	settings    []schema.Setting            // sorted by scope, then name
	unsupported []schema.UnsupportedSetting // sorted by key
}

func main() {
	files, err := generateFiles(os.DirFS("."))
	if err != nil {
		log.Fatal(err)
	}
	for path, source := range files {
		if err := os.WriteFile(path, source, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}

// generateFiles returns the generated Go files, by their path relative to directory.
func generateFiles(directory fs.FS) (map[string][]byte, error) {
	decoded, err := loadCatalogue(directory)
	if err != nil {
		return nil, err
	}
	keys, err := generateKeys(decoded.settings)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for path, source := range map[string]string{"catalogue.go": generateTables(decoded), "../setting/keys.go": keys} {
		files[path], err = format.Source([]byte(generatedHeader + source))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return files, nil
}

// evaluateCUE unifies the data files of directory with the #Catalogue definition of its schema.cue. It fails unless the result
// is valid and concrete.
func evaluateCUE(directory fs.FS) (cue.Value, error) {
	names, err := fs.Glob(directory, "*.cue")
	if err != nil {
		return cue.Value{}, err
	}
	context := cuecontext.New()
	unified := context.CompileString("_")
	for _, name := range names {
		text, err := fs.ReadFile(directory, name)
		if err != nil {
			return cue.Value{}, err
		}
		value := context.CompileBytes(text, cue.Filename(name))
		if name == "schema.cue" {
			value = value.LookupPath(cue.ParsePath("#Catalogue"))
		}
		unified = unified.Unify(value)
	}
	return unified, unified.Validate(cue.Concrete(true))
}

// loadCatalogue validates and decodes the CUE files of directory. Each credential scope gets the entries of the shared
// "credential" table that it does not override. An entry that is read-only or without effect gets the status NoEffectOnJobs.
func loadCatalogue(directory fs.FS) (catalogue, error) {
	var decoded catalogue
	value, err := evaluateCUE(directory)
	if err != nil {
		return decoded, err
	}
	var tables map[schema.Scope]map[string]schema.Setting
	if err := value.Decode(&tables); err != nil {
		return decoded, err
	}
	var unsupported map[string]schema.UnsupportedSetting
	if err := value.LookupPath(cue.ParsePath("foreign")).Decode(&unsupported); err != nil {
		return decoded, err
	}

	for _, scope := range slices.Sorted(slices.Values(slices.Concat(schema.Scopes, schema.SlurmScopes))) {
		table := map[string]schema.Setting{}
		if scope.IsCredential() {
			maps.Copy(table, tables["credential"])
		}
		maps.Copy(table, tables[scope])
		for _, name := range slices.Sorted(maps.Keys(table)) {
			entry := table[name]
			entry.Scope = scope
			entry.Name = name
			if entry.HasNoEffect() || entry.ReadOnly {
				entry.Support = schema.NoEffectOnJobs
			}
			decoded.settings = append(decoded.settings, entry)
		}
	}
	if err := resolveSupport(decoded.settings); err != nil {
		return decoded, err
	}
	for _, key := range slices.Sorted(maps.Keys(unsupported)) {
		entry := unsupported[key]
		entry.Key = key
		decoded.unsupported = append(decoded.unsupported, entry)
	}
	return decoded, nil
}

// resolveSupport gives each alias without a support status that of its target, in place. It returns an error if an entry is
// left without one.
func resolveSupport(settings []schema.Setting) error {
	entries := map[string]*schema.Setting{}
	for index, entry := range settings {
		entries[string(entry.Scope)+" "+entry.Name] = &settings[index]
	}
	for index := range settings {
		entry := &settings[index]
		target := entry
		for target != nil && target.Support == "" && target.AliasOf != "" {
			key := strings.Replace(target.AliasOf, "[DEFAULT]", "", 1)
			if !strings.Contains(key, " ") {
				key = string(target.Scope) + " " + key
			}
			target = entries[key]
		}
		if target == nil || target.Support == "" {
			return fmt.Errorf("%s %s has no support status", entry.Scope, entry.Name)
		}
		entry.Support = target.Support
	}
	return nil
}
