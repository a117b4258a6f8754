use std::process::ExitCode;

use anyhow::{Context, ensure};
use tokio::net::{TcpListener, lookup_host};
use tokio::sync::oneshot;

use super::database::DatabaseOption;
use super::gate_options::GateOptions;
use super::llm::LlmSettings;
use super::mapper_options::MapperOptions;
use super::service::{GRACE, Logging, stop_signal};
use crate::http::{AccessOptions, App, Authentication, RequestLimits, TlsOptions};
use crate::webhooks;

/// That of a main thread, on which the commands walk the same deeply nested schemas and formulas.
const STACK_BYTES: usize = 8 << 20;

/// Run the registry
#[derive(clap::Args)]
pub struct Serve {
    /// The address to listen on; port 0 takes any free one
    #[arg(
        long,
        env = "COMPOUND_LISTEN",
        value_name = "HOST:PORT",
        default_value = "127.0.0.1:8081"
    )]
    listen: String,
    #[command(flatten)]
    database: DatabaseOption,
    /// Listen beyond loopback without authentication, so that anyone there may do anything
    #[arg(long, env = "COMPOUND_ALLOW_ANONYMOUS")]
    allow_anonymous: bool,
    #[command(flatten)]
    access: AccessOptions,
    #[command(flatten)]
    tls: TlsOptions,
    #[command(flatten)]
    limits: RequestLimits,
    #[command(flatten)]
    mapper: MapperOptions,
    #[command(flatten)]
    gate: GateOptions,
    #[command(flatten)]
    logging: Logging,
    #[command(flatten)]
    llm: LlmSettings,
}

impl Serve {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        self.logging.start()?;
        let runtime = tokio::runtime::Builder::new_multi_thread()
            .thread_stack_size(STACK_BYTES)
            .enable_all()
            .build()?;
        let outcome = runtime.block_on(self.serve());
        // A computation whose client has gone need not hold up the exit.
        runtime.shutdown_background();
        outcome.map(|()| ExitCode::SUCCESS)
    }

    async fn serve(self) -> anyhow::Result<()> {
        let cannot_listen = || format!("cannot listen on {}", self.listen);
        let addresses =
            Vec::from_iter(lookup_host(&self.listen).await.with_context(cannot_listen)?);
        let (authentication, tls) = (self.access.start()?, self.tls.acceptor()?);
        let is_loopback = addresses.iter().all(|it| it.ip().to_canonical().is_loopback());
        let hosts = self.access.allowed_hosts(&authentication, &self.listen, is_loopback);
        if let Authentication::None = authentication {
            ensure!(
                self.allow_anonymous || is_loopback,
                "on {} anyone could change the registry; give --auth, or else --allow-anonymous",
                self.listen
            );
            ensure!(
                !self.gate.separate_approver,
                "--separate-approver needs --auth, to tell people apart"
            );
        }
        let mapper = self.mapper.mapper()?;
        let llm = self.llm.optional()?;
        let database = self.database.address()?;
        let registry = self.database.gated_registry(self.gate.settings(mapper.clone())).await?;
        let follower = registry.clone();
        tokio::spawn(async move { follower.follow().await });
        tokio::spawn(webhooks::keep_delivering(registry.clone()));

        let listener = TcpListener::bind(&*addresses).await.with_context(cannot_listen)?;
        let scheme = if tls.is_some() { "https" } else { "http" };
        let signal = stop_signal()?;
        tracing::info!(%database, "listening on {scheme}://{}", listener.local_addr()?);
        let (stop, stopped) = oneshot::channel::<()>();
        let app = App::new(registry.clone(), mapper, llm, authentication, hosts, self.limits);
        let mut server =
            tokio::spawn(app.serve(listener, tls, async { stopped.await.unwrap_or(()) }));
        tokio::select! {
            () = signal => drop(stop),
            ended = &mut server => return Ok(ended?),
        }

        tracing::info!("stopping");
        let finish = async {
            server.await?;
            registry.close().await;
            Ok(())
        };
        tokio::time::timeout(GRACE, finish).await.unwrap_or_else(|_| {
            tracing::warn!("stopped with requests still open");
            Ok(())
        })
    }
}
