import io.confluent.kafka.serializers.KafkaAvroDeserializer;
import io.confluent.kafka.serializers.KafkaAvroSerializer;
import java.io.File;
import java.io.IOException;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;

/**
 * The sensor example's change as a Kafka Streams application on Confluent's serializers, exactly
 * once. It finds fields by position, never decodes text, and sends large batches.
 *
 * <p>Arguments: the brokers, the registry, the input, the output, and the target schema's file.
 */
final class StreamsPeer {
  private StreamsPeer() {}

  public static void main(String[] arguments) throws IOException {
    Schema target = new Schema.Parser().parse(new File(arguments[4]));
    Schema state = target.getField("state").schema();
    Schema place = target.getField("location").schema();
    var active = new GenericData.EnumSymbol(state, "ACTIVE");
    var inactive = new GenericData.EnumSymbol(state, "INACTIVE");

    Serde<Object> avro = Serdes.serdeFrom(new KafkaAvroSerializer(), new KafkaAvroDeserializer());
    avro.configure(Map.of("schema.registry.url", arguments[1]), false);
    var builder = new StreamsBuilder();
    builder.stream(arguments[2], Consumed.with(Serdes.ByteArray(), avro))
        .<Object>mapValues(
            value -> {
              var old = (GenericRecord) value;
              var location = new GenericData.Record(place);
              location.put(0, old.get(3));
              location.put(1, old.get(4));
              var reading = new GenericData.Record(target);
              reading.put(0, old.get(0));
              reading.put(1, ((double) old.get(1) - 32) * 5 / 9);
              reading.put(2, old.get(2).toString().equals("ON") ? active : inactive);
              reading.put(3, location);
              return reading;
            })
        .to(arguments[3], Produced.with(Serdes.ByteArray(), avro));

    var settings =
        Map.of(
            "bootstrap.servers", arguments[0],
            "application.id", arguments[3],
            "processing.guarantee", StreamsConfig.EXACTLY_ONCE_V2,
            "producer.batch.size", "1000000",
            "state.dir", ".");
    new KafkaStreams(builder.build(), new StreamsConfig(settings)).start();
  }
}
