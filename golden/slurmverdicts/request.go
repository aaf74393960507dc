package slurmverdicts

import "strings"

// Users has the groups of each submitter, the primary group first. A random site gives user06 no association.
var Users = map[string][]string{
	"user01": {"group01"}, "user02": {"group01", "group02"}, "user03": {"group02"},
	"user04": {"group02"}, "user05": {"group03"}, "user06": {"group03"},
}

// DrawRequest returns a Case that has only the submitter and the sbatch arguments.
func (g *Generator) DrawRequest() Case {
	user := g.draw("user01", "user01", "user02", "user03", "user04", "user05")
	if g.drawChance(3) {
		user = "user06"
	}
	arguments := []string{
		g.drawOption(65, "--partition=", g.draw(g.partitionNames...), g.draw(g.partitionNames...), g.draw(g.partitionNames...), g.drawSubset(g.partitionNames...)),
		g.drawOption(45, "--time=", "10", "10", "30", "1:00:00", "3:00:00", "12:00:00", "2-0"),
		g.drawOption(3, "--time-min=", "10", "60"),
		g.drawSize(),
		g.drawOption(25, "--cpus-per-task=", "1", "2", "2", "3", "4", "8"),
		g.drawOption(40, "", "--mem=1000", "--mem=4G", "--mem=7500", "--mem=15000", "--mem=30G", "--mem=0",
			"--mem-per-cpu=500", "--mem-per-cpu=1G", "--mem-per-cpu=2500", "--mem-per-cpu=5000"),
		g.drawOption(10, "", "--exclusive", "--exclusive", "--exclusive", "--oversubscribe", "--exclusive=user"),
		g.drawOption(8, "", "--hint=nomultithread", "--threads-per-core=1", "--threads-per-core=2", "--ntasks-per-core=1",
			"--mincpus=4", "--overcommit", "--sockets-per-node=2", "--cores-per-socket=4", "--ntasks-per-socket=2"),
		g.drawOption(15, g.draw("--constraint=", "--constraint=", "--constraint=", "--prefer="), g.drawConstraint()),
		g.drawOption(7, g.draw("--nodelist=", "--exclude="), g.draw(g.nodeNames...), g.drawSubset(g.nodeNames...)),
		g.drawOption(5, "--array=", "1-2", "0-4", "1-10%2"),
		g.drawOption(3, "", "--tmp=50", "--licenses=solver", "--licenses=solver:3"),
	}
	if g.hasGPUs && g.drawChance(50) {
		arguments = append(arguments, g.drawGresOptions())
	}
	if g.hasDatabase {
		arguments = append(arguments, g.drawOption(30, "--qos=", qosNames...), g.drawOption(10, "--account=", "physics", "biology"))
	}
	return Case{User: user, Groups: Users[user], Sbatch: strings.Fields(strings.Join(arguments, " "))}
}

// drawSize returns random --nodes, --ntasks and --ntasks-per-node options, or "".
func (g *Generator) drawSize() string {
	nodes := "--nodes=" + g.draw("1", "1", "1", "2", "2", "2", "3", "4", "1-2", "2-4")
	tasks := "--ntasks=" + g.draw("1", "2", "2", "3", "4", "4", "6", "8", "12", "20")
	tasksPerNode := "--ntasks-per-node=" + g.draw("1", "2", "2", "3", "4", "8")
	return g.draw("", "", "", nodes, nodes, tasks, tasks, tasks, nodes+" "+tasks, nodes+" "+tasksPerNode, nodes+" "+tasksPerNode,
		g.draw(tasksPerNode, tasks+" "+tasksPerNode))
}

// drawConstraint returns a random feature expression.
func (g *Generator) drawConstraint() string {
	names := append([]string{"ssd"}, g.features...)
	first, second, third := g.draw(names...), g.draw(names...), g.draw(names...)
	return g.draw(first, first, first, first, first+"&"+second, first+"|"+second, first+"&"+second, first+"|"+second,
		first+"|"+second+"&"+third, "("+first+"|"+second+")&"+third, "["+first+"|"+second+"]", first+"*1")
}

// drawGresOptions returns random options that request GPUs or another GRES.
func (g *Generator) drawGresOptions() string {
	count := g.drawOption(30, "", g.draw(g.gpuTypes...)+":", g.draw("a100:", "v100:")) + g.draw("1", "1", "1", "2", "2", "3", "4")
	return g.draw("--gres=gpu:"+count, "--gres=gpu:"+count, "--gres=gpu:"+count, "--gpus="+count, "--gpus="+count,
		"--gpus-per-node="+count, "--gpus-per-task="+count, "--gres=scratch:"+g.draw("50", "200"),
		g.draw("--gpus-per-socket=1 --sockets-per-node="+g.draw("1", "2"), "--ntasks-per-gpu=2 "+g.draw("", "--gpus="+count, "--gres=gpu:"+count))) +
		g.drawOption(20, " ", "--cpus-per-gpu=2", "--cpus-per-gpu=4", "--mem-per-gpu=5000", "--gres-flags=enforce-binding")
}
