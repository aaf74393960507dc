package format

import (
	"strings"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// RenderTable aligns rows in columns and sanitizes each cell. rows[0] is the header. The first
// textColumnCount columns are left-aligned, and the others right-aligned.
func RenderTable(rows [][]string, textColumnCount int) string {
	writer := table.NewWriter()
	writer.SetStyle(table.Style{Box: table.BoxStyle{PaddingRight: "  "}})
	writer.SuppressTrailingSpaces()
	var columns []table.ColumnConfig
	for i := textColumnCount; i < len(rows[0]); i++ {
		columns = append(columns, table.ColumnConfig{Number: i + 1, Align: text.AlignRight})
	}
	writer.SetColumnConfigs(columns)
	for _, row := range rows {
		writer.AppendRow(MapSlice(row, func(cell string) any { return SanitizeText(cell) }))
	}
	header, body, _ := strings.Cut(writer.Render()+"\n", "\n")
	return Bold.Sprint(header) + "\n" + body
}
