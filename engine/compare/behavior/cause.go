package behavior

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/qpolicy/qpolicy/lang/diag"
	"github.com/qpolicy/qpolicy/policy"
)

// Cause is one or more changes of the same kind for which the same edits are responsible, usually one in each
// of several queues. With one member it equals that member. With more, its Key, Message and Edits cover them
// all, and its other fields are those of the first.
type Cause struct {
	Change
	Members []Change
}

// ListQueues returns the distinct queues of the members.
func (c *Cause) ListQueues() []string {
	queues := make([]string, len(c.Members))
	for i, member := range c.Members {
		queues[i] = member.Queue
	}
	return policy.Deduplicate(queues)
}

// HasUniformScope reports whether the members describe the same jobs and the same effect, so that Message needs no detail for
// each queue.
func (c *Cause) HasUniformScope() bool {
	first := &c.Members[0]
	return !slices.ContainsFunc(c.Members, func(member Change) bool {
		return member.subject != first.subject || member.predicate != first.predicate
	})
}

// ListCauses groups the changes by cause, in the order of Changes.
func (r *Result) ListCauses() []Cause {
	var causesByIdentity policy.OrderedMap[Cause]
	for _, change := range r.Changes {
		identity := encodeCauseIdentity(change)
		cause := causesByIdentity.Get(identity)
		if cause == nil {
			cause = &Cause{Change: change}
			causesByIdentity.Put(identity, cause)
		}
		cause.Members = append(cause.Members, change)
	}
	var causes []Cause
	for _, cause := range causesByIdentity.All() {
		if len(cause.Members) > 1 {
			cause.mergeMembers()
		}
		causes = append(causes, *cause)
	}
	return causes
}

// encodeCauseIdentity returns a text that is equal for the changes of one cause. An edit is identified by its
// source range if it has one, since one line of a policy can set an attribute of many queues.
func encodeCauseIdentity(change Change) string {
	if len(change.Edits) == 0 {
		return change.Key
	}
	parts := []string{string(change.Kind), change.getQueueNoun()}
	for _, edit := range change.Edits {
		if edit.Range.IsValid() {
			parts = append(parts, fmt.Sprintf("%p %d %d", edit.Range.File, edit.Range.Start, edit.Range.End))
		} else {
			parts = append(parts, edit.Subject)
		}
	}
	return strings.Join(slices.Compact(parts), "\n")
}

// mergeMembers sets the keys, Message and Edits of a cause with several members.
func (c *Cause) mergeMembers() {
	var keys, unredactedKeys []string
	var edits []Edit
	predicate := c.predicate
	for _, member := range c.Members {
		keys = append(keys, member.Key)
		unredactedKeys = append(unredactedKeys, member.UnredactedKey)
		for _, edit := range member.Edits {
			if !slices.Contains(edits, edit) {
				edits = append(edits, edit)
			}
		}
		if member.predicate != predicate {
			predicate = "are affected"
		}
	}
	c.Edits = edits
	queues := c.ListQueues()
	// The key is a stored format. It changes with the key of any member, and so with the extent of the cause.
	encodeKey := func(memberKeys []string) string {
		return fmt.Sprintf("%s:%s:%.6x", c.Kind, EncodeNames(queues), sha256.Sum256([]byte(strings.Join(memberKeys, "\n"))))
	}
	c.Key = encodeKey(keys)
	slices.Sort(unredactedKeys) // SortChanges had put them in this order
	c.UnredactedKey = encodeKey(unredactedKeys)

	subject := "some jobs"
	if c.HasUniformScope() {
		subject = c.subject
	}
	for i, queue := range queues {
		queues[i] = strconv.Quote(queue)
	}
	c.Message = fmt.Sprintf("in %s (%s), %s %s", diag.FormatCount(len(queues), c.getQueueNoun()), strings.Join(queues, ", "), subject, predicate)
}

// maxKeyListLength is the length in bytes above which a key holds a list of names as a hash.
const maxKeyListLength = 80

// EncodeNames joins names with commas, and replaces a long result with its hash.
func EncodeNames(names []string) string {
	joined := strings.Join(names, ",")
	if len(joined) <= maxKeyListLength {
		return joined
	}
	return fmt.Sprintf("%.3x", sha256.Sum256([]byte(joined)))
}
