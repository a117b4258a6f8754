use std::process::Command;

use jsonwebtoken::{EncodingKey, Header, get_current_timestamp};
use serde_json::{Value, json};
use wiremock::matchers::{any, basic_auth, bearer_token, body_string, header};
use wiremock::{Mock, MockServer, ResponseTemplate};

use super::{Reader, throws, trip};
use crate::access::{key, with_authentication};
use crate::consumers::Trips;
use crate::support::Run;

const NEW_CERTIFICATE: &str = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes \
    -keyout key.pem -out cert.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1";
const FIXED_TOKEN_PROVIDER: &str =
    "io.confluent.kafka.schemaregistry.client.security.bearerauth.StaticTokenCredentialProvider";

fn serving(runtime: &tokio::runtime::Runtime, mocks: impl IntoIterator<Item = Mock>) -> MockServer {
    let server = runtime.block_on(MockServer::start());
    mocks.into_iter().for_each(|mock| runtime.block_on(server.register(mock)));
    server
}

#[test]
fn it_signs_in_over_tls_in_each_of_confluents_ways() {
    let ((trips, km, _), folder) = (Trips::with_km(), tempfile::tempdir().unwrap());
    Command::new("openssl")
        .args(NEW_CERTIFICATE.split_whitespace())
        .current_dir(&folder)
        .succeeds();
    let [cert, private] =
        ["cert.pem", "key.pem"].map(|it| folder.path().join(it).display().to_string());
    let database = &trips.server.database;
    let secret = key(database, "app", &["read"]);
    let server = with_authentication(database, &["--tls-cert", &cert, "--tls-key", &private]);
    let (mut reader, message) = (Reader::new(&server.url), km.message(1, 2));
    throws(reader.open(json!({})).read(&message), "RegistryAwayException", "SSLHandshakeException");
    reader.defaults["schema.registry.ssl.truststore.type"] = "PEM".into();
    reader.defaults["schema.registry.ssl.truststore.location"] = cert.into();

    // The first token has expired, as far as the registry can tell.
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let issues = |token: &str| {
        let asked = Mock::given(basic_auth("client", "hunter2"))
            .and(body_string("grant_type=client_credentials&scope=a+b"));
        asked.respond_with(ResponseTemplate::new(200).set_body_json(json!({"access_token": token})))
    };
    let issuer = serving(&runtime, [issues("stale").up_to_n_times(1), issues(&secret)]);
    reader.run(json!({"do": "allow issuer", "url": issuer.uri()})).unwrap();
    let with_user = |secret: &str| server.url.replace("://", &format!("://app:{secret}@"));
    let login = format!(
        r#"org.apache.kafka.common.security.plain.PlainLoginModule required username="app" password="{secret}";"#
    );
    for settings in [
        json!({"schema.registry.url": with_user(&secret)}),
        json!({"basic.auth.credentials.source": "USER_INFO", "basic.auth.user.info": format!("app:{secret}")}),
        json!({"basic.auth.credentials.source": "SASL_INHERIT", "sasl.jaas.config": login}),
        json!({"bearer.auth.credentials.source": "STATIC_TOKEN", "bearer.auth.token": secret}),
        json!({
            "bearer.auth.credentials.source": "CUSTOM",
            "bearer.auth.custom.provider.class": FIXED_TOKEN_PROVIDER,
            "schema.registry.bearer.auth.token": secret,
        }),
        json!({
            "bearer.auth.credentials.source": "OAUTHBEARER",
            "bearer.auth.issuer.endpoint.url": issuer.uri(),
            "bearer.auth.client.id": "client",
            "bearer.auth.client.secret": "hunter2",
            "bearer.auth.scope": "a b",
            "bearer.auth.logical.cluster": "cluster",
            "bearer.auth.identity.pool.id": "pool",
        }),
    ] {
        assert_eq!(reader.open(settings.clone()).read(&message), trip(1, 2000), "{settings}");
    }
    reader.open(json!({"schema.registry.url": with_user("hunter2")}));
    assert!(!throws(reader.read(&message), "SettingsException", "credentials").contains("hunter2"));
}

#[test]
fn it_inherits_the_oauth_client_that_signs_in_to_kafka() {
    let ((trips, km, _), runtime) = (Trips::with_km(), tokio::runtime::Runtime::new().unwrap());
    let claims = json!({"sub": "app", "exp": get_current_timestamp() + 3600});
    let key = EncodingKey::from_secret(&[7; 32]).unwrap();
    let token = jsonwebtoken::encode(&Header::default(), &claims, &key).unwrap();
    let issued = ResponseTemplate::new(200).set_body_json(json!({"access_token": token}));
    let issuer =
        serving(&runtime, [Mock::given(basic_auth("app", "hunter2")).respond_with(issued)]);
    // The first address only checks the headers, and the registry behind it then answers.
    let signed_in = Mock::given(bearer_token(&token))
        .and(header("Confluent-Identity-Pool-Id", "pool"))
        .respond_with(ResponseTemplate::new(503))
        .expect(1..);
    let first = serving(&runtime, [signed_in]);

    let mut reader = Reader::new(&format!("{},{}", first.uri(), trips.server.url));
    reader.run(json!({"do": "allow issuer", "url": issuer.uri()})).unwrap();
    let login = |options: &str| {
        let module = "org.apache.kafka.common.security.oauthbearer.OAuthBearerLoginModule";
        json!({
            "bearer.auth.credentials.source": "SASL_OAUTHBEARER_INHERIT",
            "sasl.oauthbearer.token.endpoint.url": issuer.uri(),
            "sasl.jaas.config": format!("{module} required {options};"),
        })
    };
    reader.open(login(r#"clientId="app" clientSecret="hunter2" extension_identityPoolId="pool""#));
    assert_eq!(reader.read(&km.message(1, 2)), trip(1, 2000));
    runtime.block_on(first.verify());

    let outcome = reader.open_as("CompoundDeserializer", login("clientSecret hunter2"));
    assert!(!throws(outcome, "SettingsException", "cannot be set up").contains("hunter2"));
}

#[test]
fn it_tries_each_address_follows_no_redirect_and_names_no_secret() {
    let (trips, km, _) = Trips::with_km();
    let (mut reader, runtime) =
        (Reader::new(&trips.server.url), tokio::runtime::Runtime::new().unwrap());
    let elsewhere = serving(&runtime, []);
    let redirect = ResponseTemplate::new(307).insert_header("location", elsewhere.uri());
    let moved = serving(&runtime, [Mock::given(any()).respond_with(redirect)]);
    let first = moved.uri().replace("://", "://app:hunter2@");
    reader.open(json!({"schema.registry.url": first}));
    let trace = throws(reader.read(&km.message(1, 2)), "RegistryAwayException", "HTTP 307");
    assert!(!trace.contains("hunter2"), "{trace}");
    reader.open(json!({"schema.registry.url": format!("{first}, {}/", trips.server.url)}));
    assert_eq!(reader.read(&km.message(1, 2)), trip(1, 2000));
    assert!(runtime.block_on(elsewhere.received_requests()).unwrap().is_empty());

    for (name, value, words) in [
        ("schema.registry.url", "app:hunter2@127.0.0.1", "is not a URL"),
        ("schema.registry.url", "http://app:hunter2%@127.0.0.1", "is not a URL"),
        ("bearer.auth.token", "hunter2\nx", "control character"),
        ("bearer.auth.credentials.source", "CUSTOM", "bearer.auth.custom.provider.class"),
        ("bearer.auth.credentials.source", "GUESS", "is no source that"),
        ("basic.auth.credentials.source", "USER_INFO", "basic.auth.user.info is not set"),
        ("schema.registry.ssl.truststore.location", "no-such.jks", "no-such.jks"),
        ("compound.target", "trips-value", "is not a target"),
        ("compound.target", " , ", "is empty"),
        ("compound.delegate", "", "compound.delegate is not set"),
        ("compound.delegate", "no.Such", "cannot load"),
        ("compound.delegate", "java.lang.String", "is no Deserializer"),
        ("compound.delegate", "compound.kafka.CompoundDeserializer", "own class"),
        ("compound.revalidate.ms", "0", "whole number from 1"),
    ] {
        let outcome = reader.open_as("CompoundDeserializer", Value::from_iter([(name, value)]));
        assert!(!throws(outcome, "SettingsException", words).contains("hunter2"));
    }
    reader.run(json!({"do": "allow issuer", "url": moved.uri()})).unwrap();
    let oauth = json!({"bearer.auth.credentials.source": "OAUTHBEARER", "bearer.auth.issuer.endpoint.url": elsewhere.uri()});
    throws(reader.open_as("CompoundDeserializer", oauth), "SettingsException", "is not listed");

    let protobuf = "io.confluent.kafka.serializers.protobuf.KafkaProtobufDeserializer";
    reader.open(json!({"compound.delegate": protobuf}));
    throws(reader.read(&km.message(1, 2)), "SettingsException", "another format");
}
