package accounting

import (
	"github.com/qpolicy/qpolicy/compile/toslurm/directmap"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/slurm"
)

// lowerDatabase sets l.Output.Database and the admins and operators as a policy with slurm_mapping = direct states
// them. It also sets each partition's account and QOS lists, PriorityJobFactor and partition QOS, and reports a queue
// limit that needs a database if there is none.
func (l *lowering) lowerDatabase() {
	database := directmap.LowerDatabase(l.Intent, l.Log, &l.List)
	l.Output.Database = database
	l.Output.Accounting.Admins = policy.ListNames(l.Intent.Site.Admins)
	l.Output.Accounting.Operators = policy.ListNames(l.Intent.Site.Operators)
	if database != nil {
		database.ClusterName = l.GetClusterName()
		for _, qos := range database.QOS {
			l.qosNames[qos.Name] = true
		}
	}
	l.lowerAccountLists(directmap.ListLowerCaseNames)
	for _, queue := range l.ListExecutionQueues() {
		partition := l.Output.Partitions.Get(queue.Name)
		owner := l.GetSubject("queue", queue.Name)
		partition.AllowQOS = directmap.ListLowerCaseNames(queue.Allow.QOS)
		partition.DenyQOS = directmap.ListLowerCaseNames(queue.Deny.QOS)
		owner.MarkCarried("allow.qos", "AllowQos")
		owner.MarkCarried("deny.qos", "DenyQos")
		if priority := int64(queue.Priority.Value); 0 < priority && priority <= slurm.MaxPriorityJobFactor {
			partition.PriorityJobFactor = priority
			owner.MarkCarried("priority", "PriorityJobFactor")
		}
		qos := &slurm.QOSRecord{}
		l.lowerQueueBindings(queue, qos)
		values := qos.ListSettings()
		if len(values) == 0 {
			continue
		}
		l.attachPartitionQOS(queue, qos)
		if database == nil {
			directmap.ReportMissingAccounts(&l.List, values[0].Range)
		} else {
			database.QOS = append(database.QOS, qos)
		}
	}
}
