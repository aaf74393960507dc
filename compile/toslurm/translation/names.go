package translation

import "strconv"

// NameAllocator allocates unique names of one kind. Its keys are the names that are taken.
type NameAllocator map[string]bool

// AllocateName takes and returns the name requested, with a suffix such as "_2" if that is taken already.
func (allocated NameAllocator) AllocateName(requested string) string {
	name := requested
	for n := 2; allocated[name]; n++ {
		name = requested + "_" + strconv.Itoa(n)
	}
	allocated[name] = true
	return name
}

// AllocateNames allocates formatName(name) for each requested name. Names that formatName leaves unchanged have
// precedence. It returns the allocated names by requested name.
func (allocated NameAllocator) AllocateNames(requested []string, formatName func(string) string) map[string]string {
	assigned := make(map[string]string, len(requested))
	for _, name := range requested {
		if formatName(name) == name && !allocated[name] {
			assigned[name] = allocated.AllocateName(name)
		}
	}
	for _, name := range requested {
		if assigned[name] == "" {
			assigned[name] = allocated.AllocateName(formatName(name))
		}
	}
	return assigned
}
