package accounting

import (
	"fmt"
	"strconv"
	"strings"
)

// Run is the job data of a Started or Ended record. Times are Unix times, and 0 if absent.
type Run struct {
	User, Group, Account, Queue string

	CreateTime   int64 // ctime
	QueueTime    int64 // qtime
	EligibleTime int64 // etime
	StartTime    int64
	EndTime      int64
	Failed       bool // Exit_status is not 0
	Resources    []Resource
	ExecHost     string
	TaskRequests []string // what follows each "-L tasks=" in Resource_Request_2.0, since Torque 6
}

// Resource is one item of a job's Resource_List.
type Resource struct{ Name, Value string }

// ParseRun parses the message of a Started or Ended record. It ignores unknown fields, and returns an error if a time field is
// not a Unix time.
func (r Record) ParseRun() (Run, error) {
	run := Run{Resources: make([]Resource, 0, 8)}
	for name, value := range r.Fields() {
		if textField := run.findTextField(name); textField != nil {
			*textField = value
		} else if timeField := run.findTimeField(name); timeField != nil {
			seconds, err := strconv.ParseUint(value, 10, 36)
			if err != nil {
				return Run{}, fmt.Errorf("%s is not a Unix time", name)
			}
			*timeField = int64(seconds)
		} else if resourceName, isResource := strings.CutPrefix(name, "Resource_List."); isResource {
			run.Resources = append(run.Resources, Resource{Name: resourceName, Value: value})
		} else if name == "Exit_status" {
			run.Failed = value != "0"
		} else if name == "tasks" {
			run.TaskRequests = append(run.TaskRequests, value)
		}
	}
	return run, nil
}

// GetResource returns the value of Resource_List.name, or "".
func (run *Run) GetResource(name string) string {
	for _, resource := range run.Resources {
		if resource.Name == name {
			return resource.Value
		}
	}
	return ""
}

// findTextField returns a pointer to the field of run that holds the text field name of a record, or nil.
func (run *Run) findTextField(name string) *string {
	switch name {
	case "user":
		return &run.User
	case "group":
		return &run.Group
	case "account":
		return &run.Account
	case "queue":
		return &run.Queue
	case "exec_host":
		return &run.ExecHost
	}
	return nil
}

// findTimeField returns a pointer to the field of run that holds the time field name of a record, or nil.
func (run *Run) findTimeField(name string) *int64 {
	switch name {
	case "ctime":
		return &run.CreateTime
	case "qtime":
		return &run.QueueTime
	case "etime":
		return &run.EligibleTime
	case "start":
		return &run.StartTime
	case "end":
		return &run.EndTime
	}
	return nil
}
