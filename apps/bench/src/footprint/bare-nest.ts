// The least that a Nest service is: one module, listening.
import 'reflect-metadata';
import { Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter } from '@nestjs/platform-fastify';

@Module({})
class Bare {}

void NestFactory.create(Bare, new FastifyAdapter(), { logger: false }).then((app) => app.listen(0, '127.0.0.1'));
