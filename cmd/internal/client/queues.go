package client

import (
	"context"
	"strconv"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/lang/listing"
)

// ReadQueueIntegers runs "qstat -Qf", and returns the value of an integer attribute, such as total_jobs, by queue name.
// It omits a queue for which the attribute is missing or is not an integer.
func (c Cluster) ReadQueueIntegers(ctx context.Context, attribute string) (map[string]int64, error) {
	output, err := c.RunQuery(ctx, "qstat", "-Qf")
	if err != nil {
		return nil, err
	}
	values := map[string]int64{}
	for _, queue := range listing.Parse(diag.Decode("<qstat -Qf>", output)) {
		for _, field := range queue.Fields {
			if value, err := strconv.ParseInt(field.Value, 10, 64); field.Name == attribute && err == nil {
				values[queue.Name.Text()] = value
			}
		}
	}
	return values, nil
}
