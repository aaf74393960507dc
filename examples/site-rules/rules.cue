// House rules for the campus cluster:
//
//	qpolicy check examples/campus examples/site-rules

queue: "a-week-at-most": {
	message: "maintenance is announced a week ahead, so no job may run longer"
	require: max: walltime: <=7*day
}

queue: "gpu-access": {
	message:  "every GPU queue has an access list"
	help:     "add allow { groups = [...] }"
	severity: "warning"
	where: gpus:         >0
	require: restricted: true
}

queue: "modest-default": {
	message: "a job that names no walltime gets at most half of the maximum"
	require: default: walltime: <=this.max.walltime/2
}

node_class: "memory-per-core": {
	message: "every core has 1 GiB or more"
	require: memory: >=this.cores*GiB
}

cluster: "keep-history": {
	message: "finished jobs stay in qstat for five minutes"
	require: server: keep_completed: >=5*minute
}
