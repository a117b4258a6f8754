//! Asks the brokers about topics and about themselves, and creates topics.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::{Context, bail};
use rdkafka::admin::{AdminClient, AdminOptions, NewTopic, ResourceSpecifier, TopicReplication};
use rdkafka::client::DefaultClientContext;
use rdkafka::consumer::{BaseConsumer, Consumer, DefaultConsumerContext};
use rdkafka::error::{KafkaError, KafkaResult, RDKafkaErrorCode};
use tokio::runtime::Handle;

use super::TIMEOUT;
use super::settings::{KafkaSettings, connect};
use super::topics::Topic;

const TRANSACTION_LOG: &str = "__transaction_state";

/// It is empty where the brokers do not show it to us.
pub type Config = BTreeMap<String, String>;

pub struct Cluster {
    /// Asks for metadata, since a producer's question may create the topic.
    consumer: BaseConsumer,
    admin: AdminClient<DefaultClientContext>,
    runtime: Handle,
    brokers: usize,
    /// `None` for brokers from before Kafka 0.11, which have neither these requests nor transactions.
    broker_config: Option<Config>,
}

impl Cluster {
    pub fn connect(settings: &KafkaSettings, runtime: &Handle) -> anyhow::Result<Self> {
        let consumer: BaseConsumer = connect(&settings.consumer, DefaultConsumerContext)?;
        let admin = connect(&settings.producer, DefaultClientContext)?;
        let metadata = consumer.fetch_metadata(Some(TRANSACTION_LOG), TIMEOUT);
        // The reason, such as a wrong password, comes as an event.
        while consumer.poll(Duration::ZERO).is_some() {}
        let metadata = metadata.context("the brokers do not answer")?;
        let (brokers, runtime) = (metadata.brokers(), runtime.clone());
        let mut cluster =
            Self { consumer, admin, runtime, brokers: brokers.len(), broker_config: None };
        let broker = brokers.first().context("no broker is running")?;
        cluster.broker_config = match cluster.config(ResourceSpecifier::Broker(broker.id())) {
            Err(KafkaError::AdminOp(RDKafkaErrorCode::UnsupportedFeature)) => None,
            config => Some(config.unwrap_or_default()),
        };
        Ok(cluster)
    }

    pub fn obstacle_to_transactions(&self) -> Option<String> {
        const SETTING: &str = "transaction.state.log.replication.factor";
        let Some(config) = &self.broker_config else {
            return Some("the brokers have no transactions".to_owned());
        };
        let (needed, brokers) = (config.get(SETTING)?.parse::<usize>().ok()?, self.brokers);
        (needed > brokers && matches!(self.layout(TRANSACTION_LOG), Ok(None))).then(|| {
            format!(
                "transactions need {needed} brokers by their {SETTING}, and there are {brokers}"
            )
        })
    }

    pub fn topic(&self, name: &str) -> anyhow::Result<Option<Topic>> {
        let Some(topic) = self.layout(name)? else { return Ok(None) };
        let config = match self.broker_config {
            Some(_) => self.config(ResourceSpecifier::Topic(name))?,
            None => Config::new(),
        };
        Ok(Some(Topic { config, ..topic }))
    }

    /// Another instance may create it at the same time.
    pub fn create(&self, wanted: &Topic) -> anyhow::Result<Topic> {
        let replicas = TopicReplication::Fixed(wanted.replicas);
        let topic = NewTopic::new(&wanted.name, wanted.partitions, replicas);
        let topic = wanted.config.iter().fold(topic, |it, (name, value)| it.set(name, value));
        for outcome in self.runtime.block_on(self.admin.create_topics([&topic], &options()))? {
            match outcome {
                Ok(name) => tracing::info!("created the topic {name}"),
                Err((_, RDKafkaErrorCode::TopicAlreadyExists)) => {}
                Err((_, code)) => bail!(code),
            }
        }
        let deadline = Instant::now() + TIMEOUT;
        loop {
            match self.layout(&wanted.name) {
                Ok(Some(topic)) => return Ok(Topic { config: wanted.config.clone(), ..topic }),
                _ if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(100)),
                outcome => {
                    bail!(outcome.err().map_or("it does not appear".into(), |it| it.to_string()))
                }
            }
        }
    }

    fn layout(&self, name: &str) -> anyhow::Result<Option<Topic>> {
        let metadata = self.consumer.fetch_metadata(Some(name), TIMEOUT)?;
        let topic = metadata.topics().first().context("the brokers say nothing of it")?;
        match (topic.error().map(RDKafkaErrorCode::from), topic.partitions()) {
            (Some(RDKafkaErrorCode::UnknownTopicOrPartition), _) | (None, []) => Ok(None),
            (Some(error), _) => bail!(error),
            (None, partitions @ [first, ..]) => Ok(Some(Topic {
                name: name.to_owned(),
                partitions: partitions.len().try_into()?,
                replicas: first.replicas().len().try_into()?,
                config: Config::new(),
            })),
        }
    }

    fn config(&self, of: ResourceSpecifier<'_>) -> KafkaResult<Config> {
        let described = self.runtime.block_on(self.admin.describe_configs([&of], &options()))?;
        let entries = described.into_iter().flatten().flat_map(|resource| resource.entries);
        Ok(entries.filter_map(|entry| Some((entry.name, entry.value?))).collect())
    }
}

fn options() -> AdminOptions {
    AdminOptions::new().request_timeout(Some(TIMEOUT)).operation_timeout(Some(TIMEOUT / 2))
}
