package discover

import (
	"cmp"
	"container/heap"
	"slices"

	"rwc/internal/discover/harvest"
	"rwc/internal/discover/synth"
)

// task is one search of one fragment.
type task struct {
	*harvest.Find
	effort synth.Effort
	// kernel has the example site, and share is the fragment's in all kernels together.
	kernel   *kernel
	share    float64
	priority float64
}

// queue orders the tasks by what they may save for the time that they take.
type queue struct {
	tasks tasks
	// seen has, for each fragment ever harvested, a bit for each effort that it has had.
	seen map[uint64]uint8
	// fruitful has the shapes that have given a rule.
	fruitful map[uint64]bool
}

// effortOdds is roughly how much more time each effort takes for a rule that it finds.
var effortOdds = [synth.Efforts]float64{1, 3, 50, 80}

// floatOdds is the same for regrouping floats, which seldom keeps every bit.
const floatOdds = 8

func (q *queue) isEmpty() bool { return len(q.tasks) == 0 }

func (q *queue) favour(shape uint64) { q.fruitful[shape] = true }

// fill merges the kernels' fragments, and lists the searches that they have not had.
func (q *queue) fill(kernels []*kernel) {
	if q.seen == nil {
		q.seen, q.fruitful = map[uint64]uint8{}, map[uint64]bool{}
	}
	var merged []task
	index := map[uint64]int{}
	for _, k := range kernels {
		for _, find := range k.finds {
			i, ok := index[find.Key]
			if !ok {
				i, index[find.Key], merged = len(merged), len(merged), append(merged, task{Find: find, kernel: k})
			}
			if merged[i].share += find.Share; find.Share > merged[i].Share {
				merged[i].Find, merged[i].kernel = find, k
			}
		}
	}
	slices.SortFunc(merged, func(a, b task) int { return cmp.Or(cmp.Compare(b.share, a.share), cmp.Compare(a.Key, b.Key)) })
	shapeShare, siblings := map[uint64]float64{}, map[uint64]float64{}
	for _, t := range merged {
		shapeShare[t.Shape] += t.share
	}
	q.tasks = q.tasks[:0]
	for _, t := range merged {
		// The first of a shape speaks for all. If it has no better code, the others seldom do.
		siblings[t.Shape]++
		worth := shapeShare[t.Shape]
		if rank := siblings[t.Shape]; rank > 1 {
			if worth = t.share; !q.fruitful[t.Shape] {
				worth /= rank
			}
		}
		done := q.seen[t.Key]
		q.seen[t.Key] = done
		for t.effort = range synth.Efforts {
			if done>>t.effort&1 == 0 && (t.effort == synth.OneInstr || synth.Worth(t.Price, t.HasInvariant, t.effort)) {
				if t.priority = worth / float64(t.Size*t.Size) / effortOdds[t.effort]; t.HasFloats && t.effort > synth.OneInstr {
					t.priority /= floatOdds
				}
				q.tasks = append(q.tasks, t)
			}
		}
	}
	heap.Init(&q.tasks)
}

// tasks is a heap with the most promising on top. Few are taken before the queue is filled again.
type tasks []task

func (t tasks) Len() int           { return len(t) }
func (t tasks) Less(i, j int) bool { return t[i].priority > t[j].priority }
func (t tasks) Swap(i, j int)      { t[i], t[j] = t[j], t[i] }
func (t *tasks) Push(x any)        { *t = append(*t, x.(task)) }

func (t *tasks) Pop() any {
	last := (*t)[len(*t)-1]
	*t = (*t)[:len(*t)-1]
	return last
}

// batchSize is fixed, so that the order of discoveries does not depend on the number of jobs.
const batchSize = 64

// next takes tasks of about the same priority.
func (q *queue) next() (batch []task) {
	for len(q.tasks) > 0 && len(batch) < batchSize && (len(batch) == 0 || 5*q.tasks[0].priority >= batch[0].priority) {
		t := heap.Pop(&q.tasks).(task)
		batch = append(batch, t)
		q.seen[t.Key] |= 1 << t.effort
	}
	return batch
}
