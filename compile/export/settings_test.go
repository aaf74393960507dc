package export

import (
	"encoding/json"
	"testing"

	"github.com/qpolicy/qpolicy/policy"
)

func TestMarshalJSON_WithholdsSecretSettings(t *testing.T) {
	actual, err := json.Marshal(Settings{list: policy.Settings{
		{Name: "CSKEY", Value: policy.Text("sesame")},
		{Name: "HOST", Value: policy.Text("bank")},
		{Name: "api_token", Value: policy.Text("sesame")},
	}})
	if expected := `{"CSKEY":"[withheld]","HOST":"bank","api_token":"[withheld]"}`; err != nil || string(actual) != expected {
		t.Errorf("actual %s, %v; expected %s", actual, err, expected)
	}
}
