use reqwest::Method;

use super::{Folder, assert_has, gzipped};
use crate::support::{Database, Reply, Server};

fn infer(server: &Server, query: &str, body: impl Into<Vec<u8>>) -> Reply {
    Reply::to(server.request(Method::POST, &format!("/api/v1/infer?{query}")).body(body.into()))
}

#[test]
fn the_route_answers_as_the_command_does() {
    let (server, file) =
        (Server::on(&Database::sqlite()), "id;day;depth\n1;08/01/2024;none yet\n2;09/01/2024;7\n");
    let folder = Folder::with("record.csv", file);
    assert_eq!(infer(&server, "", file).ok(), folder.json("infer record.csv"));
    assert_eq!(infer(&server, "", gzipped(file)).ok(), folder.json("infer record.csv"));

    let reply = infer(
        &server,
        "output=sql&name=dives&columns=day,depth&nulls=none+yet&date-order=dmy&no-enums",
        file,
    );
    assert_eq!(
        reply.text,
        "CREATE TABLE \"dives\" (\n  \"day\" DATE NOT NULL,\n  \"depth\" BIGINT\n);\n"
    );
    assert_eq!(reply.headers["content-type"], "text/plain; charset=utf-8");
    assert_has(&infer(&server, "output=dictionary-csv", "a,b\n=1,2\n=1,3\n").text, ",'=1");
}

#[test]
fn a_bad_file_or_option_is_refused_with_its_cause() {
    let server = Server::on(&Database::sqlite());
    assert_has(&infer(&server, "", "a,b\n1,\"x\n").error(42270), "line 2: a quote opens here");
    assert_has(&infer(&server, "", gzipped(gzipped("a\n1\n"))).error(42270), "compressed twice");
    assert_has(&infer(&server, "output=xml", "a\n1\n").error(42271), "'xml'");
    assert_has(&infer(&server, "file=x", "a\n1\n").error(42271), "--file");
    let bomb = gzipped(vec![b'a'; 1 << 20]).repeat(65);
    assert_has(&infer(&server, "", bomb).error(42270), "it unpacks to more than 67108864 bytes");
}
