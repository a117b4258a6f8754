import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HexFormat;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.Schema;
import org.apache.avro.SchemaCompatibility;
import org.apache.avro.SchemaCompatibility.SchemaCompatibilityType;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.io.DecoderFactory;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/**
 * Reads records with another schema than they were written with, as Apache Avro does.
 *
 * <p>Each line of input is {"writer": TEXT, "reader": TEXT, "records": [HEX]}. The answer is one
 * line, {"compatible": BOOLEAN, "results": [{"record": HEX} or {"error": TEXT}]}, whose records are
 * encoded with the reader's schema.
 */
public final class AvroOracle {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HexFormat HEX = HexFormat.of();
    // The fast reader is a second implementation, which a system property turns on or off.
    private static final GenericData DATA = new GenericData().setFastReaderEnabled(false);

    private AvroOracle() {}

    public static void main(String[] arguments) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            System.out.writeBytes(JSON.writeValueAsBytes(answer(JSON.readTree(line))));
            System.out.println();
        }
    }

    private static ObjectNode answer(JsonNode request) throws IOException {
        Schema writer = new Schema.Parser().parse(request.get("writer").asText());
        Schema reader = new Schema.Parser().parse(request.get("reader").asText());
        var verdict = SchemaCompatibility.checkReaderWriterCompatibility(reader, writer).getType();
        ObjectNode answer = JSON.createObjectNode();
        answer.put("compatible", verdict == SchemaCompatibilityType.COMPATIBLE);
        ArrayNode results = answer.putArray("results");
        for (JsonNode record : request.get("records")) {
            ObjectNode result = results.addObject();
            try {
                byte[] written = HEX.parseHex(record.asText());
                result.put("record", HEX.formatHex(read(writer, reader, written)));
            } catch (AvroRuntimeException error) {
                result.put("error", error.toString());
            }
        }
        return answer;
    }

    private static byte[] read(Schema writer, Schema reader, byte[] record) throws IOException {
        var decoder = DecoderFactory.get().binaryDecoder(record, null);
        Object value = new GenericDatumReader<Object>(writer, reader, DATA).read(null, decoder);
        var bytes = new ByteArrayOutputStream();
        Encoder encoder = EncoderFactory.get().directBinaryEncoder(bytes, null);
        new GenericDatumWriter<Object>(reader, DATA).write(value, encoder);
        return bytes.toByteArray();
    }
}
