package queue_test

import (
	"slices"
	"strconv"
	"testing"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/fixture"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/engine/schedule/internal/queue"
	"github.com/qpolicy/qpolicy/golden/scheduletest"
)

// newQueue returns a site of one 8-core node with the maui.cfg text config, and a queue of 60 jobs of different sizes and
// walltimes, by ana and ben in turn. It advances the clock by 100 seconds after each job. If isIndexed is true, it offers nine
// in every ten to the index.
func newQueue(config string, isIndexed bool) (*fixture.Site, *queue.Queue) {
	site := fixture.New(scheduletest.ReadSite("n1 np=8", config))
	q := new(queue.New(site.Timeline, &site.Priorities, &site.Limits, 1))
	for i := range 60 {
		q.AddJob(site.NewJob([]string{"ana", "ben"}[i%2], strconv.Itoa(1+i*5%8), int64(600+i*7%13*500)))
		site.Clock.Now += 100
	}
	q.IndexJobs(func(j *job.Job) bool { return isIndexed && j.ID%10 != 0 })
	return site, q
}

// listIDs ranks the jobs of q, and returns the IDs of the listed and indexed ones with at most maxTasks tasks, in priority
// order.
func listIDs(q *queue.Queue, maxTasks int) (ids []int32) {
	q.RankJobs()
	iterator := queue.NewIterator(q)
	iterator.ResetWithGroups(q.Ranked(), q.Groups(), func(_ *queue.Group, s *queue.Subtree) bool { return s.Min.Tasks <= maxTasks })
	for j := iterator.Next(); j != nil; j = iterator.Next() {
		if j.IsIndexed || j.Tasks <= maxTasks {
			ids = append(ids, j.ID)
		}
	}
	return ids
}

func TestIterator_IndexPreservesPriorityOrder(t *testing.T) {
	for config, expectedListed := range map[string]int{
		"":                                       6,
		"XFACTORWEIGHT 50\nPROCWEIGHT -3":        6,
		"USERWEIGHT 1\nUSERCFG[ben] PRIORITY=30": 6,
		"TARGETXFACTORWEIGHT 1\nQOSCFG[DEFAULT] XFTARGET=2": 60, // the bounds do not hold
	} {
		var orders [2][]int32
		for i, isIndexed := range []bool{false, true} {
			site, q := newQueue(config, isIndexed)
			if isIndexed && len(q.Listed()) != expectedListed {
				t.Errorf("%q: %d jobs are listed, expected %d", config, len(q.Listed()), expectedListed)
			}
			orders[i] = listIDs(q, 8)
			q.RefreshAllWaits(site.Clock.Now + fixture.Hour)
			site.Clock.Now += 2 * fixture.Hour
			orders[i] = append(orders[i], listIDs(q, 3)...)
			q.UnindexAllJobs()
			orders[i] = append(orders[i], listIDs(q, 8)...)
		}
		if !slices.Equal(orders[0], orders[1]) {
			t.Errorf("%q: with the index %v, without %v", config, orders[1], orders[0])
		}
	}
}

func TestRankJobs_OmitsJobsThatAreNotWaiting(t *testing.T) {
	_, q := newQueue("", false)
	for i, state := range []job.State{job.Deferred, job.Running, job.Removed} {
		q.SetState(q.Listed()[i], state)
	}
	q.RankJobs()
	if len(q.Ranked()) != 57 || q.WaitingCount() != 57 || len(q.Listed()) != 58 || q.Ranked()[0].ID != 3 {
		t.Errorf("%d ranked from ID %d, %d waiting, %d listed", len(q.Ranked()), q.Ranked()[0].ID, q.WaitingCount(), len(q.Listed()))
	}
}
