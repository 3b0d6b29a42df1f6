{{/* Short enough that the longest suffix fits a CronJob's 52 characters, and a Job's 63. */}}
{{- define "skerry.name" -}}
{{- $name := contains "skerry" .Release.Name | ternary .Release.Name (printf "%s-skerry" .Release.Name) -}}
{{- if not (regexMatch "^[a-z][a-z0-9-]*$" $name) -}}
{{- fail "the release's name is part of Services' names, so it must begin with a letter and have no dot" -}}
{{- end -}}
{{- if gt (len $name) 36 -}}
{{- printf "%s-%s" (trunc 27 $name | trimSuffix "-") (sha256sum $name | trunc 8) -}}
{{- else -}}
{{- $name -}}
{{- end -}}
{{- end }}

{{/* (list $ COMPONENT), as for the next three. */}}
{{- define "skerry.selector" -}}
app.kubernetes.io/name: skerry
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/component: {{ last . }}
{{- end }}

{{- define "skerry.metadata" -}}
{{- $ := first . -}}
name: {{ include "skerry.name" $ }}-{{ last . }}
namespace: {{ $.Release.Namespace | quote }}
labels:
  {{- include "skerry.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ $.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ $.Release.Service }}
{{- end }}

{{- define "skerry.host" -}}
{{- $ := first . -}}
{{ include "skerry.name" $ }}-{{ last . }}.{{ $.Release.Namespace }}.svc.{{ $.Values.clusterDomain }}
{{- end }}

{{/* The Secret that holds one of the sets that `skerry credentials` makes. */}}
{{- define "skerry.secret" -}}
{{- $ := first . -}}
{{- $set := last . -}}
{{- $own := get $.Values.credentials.existingSecrets $set -}}
{{- if and (hasSuffix "-kubeconfig" $set) (not $.Values.hub.enabled) -}}
{{- $own | default $.Values.hub.existing.kubeconfigSecret | required (printf "hub.enabled is false, so set hub.existing.kubeconfigSecret or credentials.existingSecrets.%s" $set) -}}
{{- else -}}
{{- $own | default (printf "%s-%s" (include "skerry.name" $) $set) -}}
{{- end -}}
{{- end }}

{{/* (list $ IMAGE) */}}
{{- define "skerry.image" -}}
{{- $ := first . -}}
{{- with last . -}}
{{ $.Values.global.imageRegistry | default .registry }}/{{ .repository }}:{{ .tag | default $.Chart.AppVersion }}{{ with .digest }}@{{ . }}{{ end }}
{{- end -}}
{{- end }}

{{/* The name or address in a URL. */}}
{{- define "skerry.hostOf" -}}
{{ (urlParse .).hostname }}
{{- end }}
