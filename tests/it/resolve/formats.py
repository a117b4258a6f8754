"""The formats that the properties run on. Each is a module with these members.

NAME, SUFFIX                              for `--from` and for a schema's file
generate(random), text(schema)            a schema, and how it is registered
edit(random, schema)                      an edited copy, and what was done
reorder(random, schema)                   a copy with fields and branches in another order
records(random, schema, count, others)    valid records
show(record)                              text that is equal only for equal records
write_file(schema, records), read_file(schema, data)
reading(writer, reader, records)          the oracle's `Reading`
"""

import avro_format
import json_format
import protobuf_format

FORMATS = {form.NAME: form for form in (avro_format, protobuf_format, json_format)}
