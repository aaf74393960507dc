package typecheck

import (
	"sync"

	"github.com/qpolicy/qpolicy/policy"
	"github.com/qpolicy/qpolicy/policy/schema"
)

// credentialBuffer is a credential with its keys. A site has thousands of credentials, and copying one to or from a
// buffer costs far less than binding keys to it.
type credentialBuffer struct {
	credential policy.Credential
	keys       []Key
}

// credentialBuffers holds one buffer for each set of keys that a credential can have.
type credentialBuffers map[credentialBufferKey]*credentialBuffer

type credentialBufferKey struct {
	scope     schema.Scope
	isDefault bool
}

// loadCredential copies credential into the buffer of its kind, which it creates on first use, and returns that buffer. The
// next call for that kind overwrites it.
func (b credentialBuffers) loadCredential(credential *policy.Credential) *credentialBuffer {
	bufferKey := credentialBufferKey{scope: credential.Scope, isDefault: credential.Name == policy.Default}
	if buffer := b[bufferKey]; buffer != nil {
		buffer.credential = *credential
		return buffer
	}
	buffer := &credentialBuffer{credential: *credential}
	buffer.keys = bindCredentialKeys(&buffer.credential)
	for i, key := range buffer.keys {
		if key.ListKeys != nil {
			buffer.keys[i].ListKeys = sync.OnceValue(key.ListKeys)
		}
	}
	b[bufferKey] = buffer
	return buffer
}
