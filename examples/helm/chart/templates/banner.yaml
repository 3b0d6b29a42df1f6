apiVersion: shop.example.test/v1
kind: Banner
metadata:
  name: {{ .Release.Name }}
spec:
  text: {{ .Values.greeting | quote }}
