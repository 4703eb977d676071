# Writes the launch material and waits for a person to do the work and run `troupe collect`.
schema_version: 1
id: manual
title: A person does the work
kind: manual
