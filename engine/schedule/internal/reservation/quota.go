package reservation

import (
	"slices"
	"strconv"

	"github.com/qpolicy/qpolicy/engine/schedule/internal/job"
	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/setting"
)

// maxBucketCount is Maui's compile-time limit on the index of RESERVATIONDEPTH.
const maxBucketCount = 128

// Quota limits the number of reservations in one priority pass, for each bucket of QOS levels.
type Quota struct {
	isEnabled    bool
	isPersistent bool
	buckets      []bucket

	thresholdType  policy.Text // RESERVATIONTHRESHOLDTYPE
	thresholdValue int64
}

// bucket is one index of RESERVATIONDEPTH and RESERVATIONQOSLIST.
type bucket struct {
	depth     int
	qosNames  policy.List
	usedCount int
}

// ReadQuota reads RESERVATIONPOLICY, RESERVATIONDEPTH, RESERVATIONQOSLIST and the threshold.
func ReadQuota(parameters policy.Settings) Quota {
	keys := &setting.Maui
	reservationPolicy := keys.ReservationPolicy.Get(parameters)
	q := Quota{isEnabled: keys.BackfillPolicy.Get(parameters) != "NONE" && reservationPolicy != "NEVER"}
	q.isPersistent = q.isEnabled && reservationPolicy == "HIGHEST"
	q.thresholdType = keys.ReservationThresholdType.Get(parameters)
	q.thresholdValue = int64(keys.ReservationThresholdValue.Get(parameters))
	for i := range maxBucketCount {
		depthKey := keys.ReservationDepth.WithIndex(strconv.Itoa(i))
		qosKey := keys.ReservationQOSList.WithIndex(strconv.Itoa(i))
		depthKey.Default = 0
		if i == 0 { // a parameter without an index sets bucket 0
			depthKey.Default = keys.ReservationDepth.Get(parameters)
			qosKey.Default = keys.ReservationQOSList.Get(parameters)
		}
		if depth := int(depthKey.Get(parameters)); depth > 0 {
			q.buckets = append(q.buckets, bucket{depth: depth, qosNames: qosKey.Get(parameters)})
		}
	}
	return q
}

// IsEnabled reports whether waiting jobs get reservations. They do not under RESERVATIONPOLICY NEVER or
// BACKFILLPOLICY NONE.
func (q *Quota) IsEnabled() bool { return q.isEnabled }

// IsPersistent reports whether a job keeps its reservation between iterations: RESERVATIONPOLICY HIGHEST.
func (q *Quota) IsPersistent() bool { return q.isPersistent }

// FindBucket returns the index of the first bucket that includes a QOS, or -1. A bucket whose RESERVATIONQOSLIST is unset or
// has ALL includes every QOS.
func (q *Quota) FindBucket(qosName string) int {
	return slices.IndexFunc(q.buckets, func(b bucket) bool {
		return b.qosNames == nil || slices.ContainsFunc(b.qosNames, func(name string) bool {
			return name == qosName || name == "[ALL]" || name == "ALL"
		})
	})
}

// Reset sets the reservation count of each bucket to 0, at the start of a priority pass.
func (q *Quota) Reset() {
	for i := range q.buckets {
		q.buckets[i].usedCount = 0
	}
}

// CountReservation counts a reservation against an owner's bucket, if it has one.
func (q *Quota) CountReservation(owner *job.Owner) {
	if owner.ReservationBucket >= 0 {
		q.buckets[owner.ReservationBucket].usedCount++
	}
}

// HasRoomFor reports whether a job of owner may get a reservation: reservations are enabled, and the owner has a bucket that is
// below its RESERVATIONDEPTH.
func (q *Quota) HasRoomFor(owner *job.Owner) bool {
	index := owner.ReservationBucket
	return q.isEnabled && index >= 0 && q.buckets[index].usedCount < q.buckets[index].depth
}

// IsExhausted reports whether reservations are enabled and every bucket is full.
func (q *Quota) IsExhausted() bool {
	for i := range q.buckets {
		if q.buckets[i].usedCount < q.buckets[i].depth {
			return false
		}
	}
	return q.isEnabled
}

// HasThreshold reports whether RESERVATIONTHRESHOLDTYPE is set.
func (q *Quota) HasThreshold() bool {
	return q.thresholdType != setting.Maui.ReservationThresholdType.Default
}

// HasBypassThreshold reports whether RESERVATIONTHRESHOLDTYPE is BYPASS, so that bypasses must be counted.
func (q *Quota) HasBypassThreshold() bool { return q.thresholdType == "BYPASS" }

// PassesThreshold reports whether a job is above RESERVATIONTHRESHOLDVALUE, as it must be to get a reservation.
// Without a threshold every job passes. Maui truncates the expansion factor to an integer here.
func (q *Quota) PassesThreshold(j *job.Job, now int64) bool {
	wait := now - j.EligibleTime
	switch q.thresholdType {
	case "BYPASS":
		return int64(j.BypassCount) > q.thresholdValue
	case "QUEUETIME":
		return wait > q.thresholdValue
	case "XFACTOR":
		return (wait+j.Walltime)/j.Walltime > q.thresholdValue
	default:
		return true
	}
}
