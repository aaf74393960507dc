package torque

import (
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/listing"
	"github.com/qpolicy/qpolicy/lang/qmgr"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// ReadServerReport reads "print server" output exactly as qmgr wrote it. Unlike ReadScript, it takes every byte of a value as
// data, including quotes, "#", ";" and surrounding spaces. It fails only for an object without a name, or an exceeded limit.
func ReadServerReport(cluster *policy.Cluster, log *policy.StatementLog, file *diag.File) error {
	var records []listing.Record
	for _, command := range qmgr.ParseReport(file) {
		record := listing.Record{Kind: command.Object, Name: command.Range.Slice(0, 0)}
		if len(command.Names) > 0 {
			record.Name = command.Names[0].Range
		}
		for _, attribute := range command.Attributes {
			record.Fields = append(record.Fields, listing.Field{
				Name:      attribute.FullName(),
				Value:     attribute.Value.Text,
				NameRange: attribute.Name.Range,
				Range:     attribute.Value.Range,
			})
		}
		records = append(records, record)
	}
	r := reader{cluster: cluster, log: log, file: file}
	return r.readRecords(records)
}

// ReadNodeReport reads "pbsnodes -a" output exactly as pbsnodes wrote it. Unlike ReadListing, it
// neither trims values nor repairs pasted text, so a note keeps every byte.
func ReadNodeReport(cluster *policy.Cluster, log *policy.StatementLog, file *diag.File) error {
	var records []listing.Record
	isAfterBlankLine := true
	for rest := file.FullRange(); rest.Len() > 0; {
		line, after, _ := rest.Cut("\n")
		rest = after
		name, value, isField := line.Cut(" = ")
		switch isIndented := strings.HasPrefix(line.Text(), " "); {
		case isIndented && isField && len(records) > 0:
			last := &records[len(records)-1]
			last.Fields = append(last.Fields, listing.Field{Name: name.Trim().Text(), Value: value.Text(), NameRange: name.Trim(), Range: value})
		case !isIndented && isAfterBlankLine && line.Len() > 0:
			records = append(records, listing.Record{Kind: string(schema.Node), Name: line})
		}
		isAfterBlankLine = line.Len() == 0
	}
	r := reader{cluster: cluster, log: log, file: file}
	return r.readRecords(records)
}
