import { createPool } from "mysql2/promise";
import { startMysql } from "../support/mysql.js";
import { describeMysqlFaults } from "./mysql-family-faults.js";

describeMysqlFaults("MySQL and the newest mysql2", startMysql, createPool);
